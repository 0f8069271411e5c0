"""gamrs, on the models that its terms can express."""

import ast
import os

import gamrs
import numpy as np

ENGINES = ("gamrs", "gamrs fREML")

# gamrs's names for the families that it has.
FAMILIES = {
    **{name: name for name in ("gaussian", "binomial", "poisson", "gamma", "nb")},
    **{name: name for name in ("quasipoisson", "quasibinomial")},
    "inverse-gaussian": "inverse.gaussian",
    "tweedie": "tw",
    "scaled-t": "scat",
}


def terms_of(node):
    """The columns and the gamrs term of each part of a sum, which R and Python write alike."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return terms_of(node.left) + terms_of(node.right)
    if not isinstance(node, ast.Call):
        raise NotImplementedError
    columns = tuple(ast.unparse(argument) for argument in node.args)
    options = {word.arg: ast.unparse(word.value).strip("'") for word in node.keywords}
    basis, size = options.pop("bs", None), options.pop("k", None)
    size = int(size) if size and size.isdigit() else None
    match ast.unparse(node.func), basis, columns, list(options.items()):
        case "s", "cr", [x], []:
            term = gamrs.CrTerm(x, k=size or 10)
        case "s", "cr", [x], [("pc", point)]:
            term = gamrs.CrTerm(x, k=size or 10, pc=float(point))
        case "s", "cr", [x], [("by", by)] if by.startswith("x"):
            term, columns = gamrs.CrTerm(x, k=size or 10, by=by), (x, by)
        case "s", "re", [group], []:
            term = gamrs.ReTerm(group)
        case "s", "re", [x, group], []:
            term = gamrs.ReTerm(group, by=x)
        case "s", "sc", [x], [("xt", "m+")]:
            term = gamrs.ScTerm(x, "increasing")
        case "s", None, [_, _], []:
            term = gamrs.TpsTerm(columns, k=size or 30)
        case "te", None, [_, _], []:
            term = gamrs.TeTerm(columns, k=(size or 5,) * 2)
        case "te", None, _, []:
            term = gamrs.TeMultiTerm(columns, k=(size or 5,) * len(columns))
        case "ti", None, [x], []:
            term = gamrs.CrTerm(x, k=size or 5)
        case "ti", None, _, []:
            term = gamrs.TiTerm(columns, k=(size or 5,) * len(columns))
        case _:
            raise NotImplementedError
    return [(columns, term)]


def cross_validate(fit, inputs, response):
    fold = np.random.default_rng(1).integers(5, size=len(response))
    fit(inputs, response)
    for held in range(5):
        fit(inputs[fold != held], response[fold != held]).predict(inputs[fold == held])


def prepare(request, data):
    if request["family"] not in FAMILIES or "link" in request:
        raise NotImplementedError
    parts = terms_of(ast.parse(request["formula"].partition("~")[2].strip(), mode="eval").body)
    terms = [term for _, term in parts]
    inputs = data[sorted({name for columns, _ in parts for name in columns})]
    inputs = inputs.apply(lambda x: x.cat.codes.astype(float) if x.dtype == "category" else x)
    response = data["y"].to_numpy()
    weights = data[request["weights"]].to_numpy() if "weights" in request else None
    options = {
        "family": FAMILIES[request["family"]],
        "method": "fREML" if request["engine"].endswith("fREML") else "REML",
        "select": "select" in request,
        "auto_k": 'k="auto"' in request["formula"],
    }
    # On small data, more threads only slow it down.
    gamrs.set_blas_threads(os.cpu_count() if len(data) > 10_000 else 1)

    def fit(inputs=inputs, response=response, terms=terms):
        return gamrs.Gam(terms=terms, **options).fit(inputs, response, weights)

    def drop_each():
        for left_out in terms:
            fit(inputs.drop(columns=left_out.col), terms=[t for t in terms if t is not left_out])

    unfitted = {
        "fit": fit,
        "fit --cv": lambda: cross_validate(fit, inputs, response),
        "drop1": drop_each,
    }
    fitted = {
        "summary": lambda: str(model.summary()),
        "predict": lambda: model.predict(inputs),
        "predict --se": lambda: model.predict_ci(inputs),
        "predict --type terms": lambda: model.predict(inputs, type="terms"),
        "effect": lambda: model.partial_effect("x0"),
    }
    if request["task"] in unfitted:
        return unfitted[request["task"]]
    # The way that the model was fitted makes no difference to the rest.
    if request["task"] not in fitted or options["method"] != "fREML":
        raise NotImplementedError
    model = fit()
    return fitted[request["task"]]
