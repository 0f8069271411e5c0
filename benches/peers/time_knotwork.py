"""knotwork's own package, on a pandas frame."""

import knotwork

ENGINES = ("knotwork",)


def prepare(request, data):
    formula = request["formula"]
    options = {key: request[key] for key in ("family", "link", "weights", "method") if key in request}

    def fit():
        model = knotwork.fit(formula, data, select="select" in request, **options)
        if not model.converged:
            raise RuntimeError("the fit did not converge")
        return model

    unfitted = {
        "fit": fit,
        "fit --cv": lambda: (fit(), knotwork.cross_validate(formula, data, **options)),
        "basis": lambda: knotwork.basis(formula.removeprefix("y "), data),
    }
    if request["task"] in unfitted:
        return unfitted[request["task"]]
    model = fit()
    return {
        "summary": lambda: str(model.summary()),
        "predict": lambda: model.predict(data),
        "predict --se": lambda: model.predict(data, se=True),
        "predict --type terms": lambda: model.predict(data, type="terms"),
        "effect": lambda: model.effect("s(x0)"),
        "score": lambda: model.score(data),
        "check": lambda: model.check(data),
        "drop1": lambda: model.drop1(data),
        "compare": lambda: knotwork.compare(model, model),
        "plot": lambda: model.plot().to_svg(),
        "export": lambda: model.export("sql"),
    }[request["task"]]
