//! A program as a spreadsheet formula, in functions that Excel has had since 2007.

use knotwork_core::{Field, Kind};

use super::Result;
use super::code::{Binding, Code, Style, join};
use super::program::Program;
use super::tree::{DatePart, Function, Node, Tree};

const STYLE: Style = Style { space: "", equals: "=" };

const MAX_CHARACTERS: usize = 8192;
const MAX_NESTING: usize = 64;
/// Excel's limit of 255 counts UTF-16 units, and a quote mark twice.
const MAX_LITERAL: usize = 255 / 2;
const LARGEST_NUMBER: f64 = 9.999_999_999_999_99e307;

/// The serial number of 1970-01-01.
const EPOCH: f64 = 25_569.0;

pub fn print(program: &Program<'_>) -> Result<String> {
    let printer = Printer { columns: program.columns };
    let cells = program.columns.iter().enumerate();
    let legend = join(cells.map(|(index, field)| format!("{}: {}", cell(index), field.name)), ", ");
    let mut formulas = Vec::new();
    for (index, result) in program.guarded_results().iter().enumerate() {
        let class = program.classes.map(|classes| format!("p_{} from ", classes[index]));
        // N of a text is 0, which is how a formula holds a comment.
        let comment = text(&(class.unwrap_or_default() + &legend)).text;
        let formula = format!("=N({comment})+{}", printer.code(result).at(Binding::Sum));
        program.limit(
            formula.encode_utf16().count(),
            MAX_CHARACTERS,
            "characters in a spreadsheet formula",
        )?;
        program.limit(nesting(&formula), MAX_NESTING, "nested spreadsheet functions")?;
        formulas.push(formula);
    }
    Ok(formulas.join("\t"))
}

/// A2, B2, …, Z2, AA2 and so on.
fn cell(column: usize) -> String {
    let places = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    places.fold("2".to_owned(), |name, rest| {
        format!("{}{name}", char::from(b'A' + (rest % 26) as u8))
    })
}

/// The most function calls that are open at once.
fn nesting(formula: &str) -> usize {
    let (mut open, mut deepest, mut previous) = (Vec::new(), 0, ' ');
    for letter in formula.split('"').step_by(2).flat_map(str::chars) {
        match letter {
            '(' => open.push(open.last().unwrap_or(&0) + usize::from(previous.is_alphanumeric())),
            ')' => deepest = deepest.max(open.pop().unwrap_or(0)),
            _ => {}
        }
        previous = letter;
    }
    deepest
}

/// The shortest form of the 15 digits that Excel keeps.
fn number(value: f64) -> Code {
    let value =
        if value.abs() < 1e-307 { 0.0 } else { value.clamp(-LARGEST_NUMBER, LARGEST_NUMBER) };
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    Code::number(std::cmp::min_by_key(format!("{rounded}"), format!("{rounded:E}"), String::len))
}

/// Joins literals that are short enough. Tabs and line breaks would split a pasted formula.
fn text(text: &str) -> Code {
    let letters: Vec<char> = text.chars().collect();
    let runs = letters.chunk_by(|a, b| !a.is_ascii_control() && !b.is_ascii_control());
    let literal = |run: &[char]| match run {
        [control] if control.is_ascii_control() => format!("CHAR({})", u32::from(*control)),
        _ => format!("\"{}\"", String::from_iter(run).replace('"', "\"\"")),
    };
    let parts: Vec<String> = runs.flat_map(|run| run.chunks(MAX_LITERAL)).map(literal).collect();
    match &parts[..] {
        [] => Code::atom("\"\""),
        _ => Code::new(Binding::Loose, parts.join("&")),
    }
}

/// Whether it may stand in an array, which takes nothing but plain literals.
fn is_plain(tree: &Tree) -> bool {
    match tree.node() {
        Node::Text(text) => text.chars().count() <= MAX_LITERAL && !text.contains(char::is_control),
        _ => tree.constant().is_some(),
    }
}

struct Printer<'p> {
    columns: &'p [&'p Field],
}

impl Printer<'_> {
    fn text(&self, tree: &Tree) -> String {
        self.code(tree).text
    }

    fn list<'t>(&self, trees: impl IntoIterator<Item = &'t Tree>) -> String {
        join(trees.into_iter().map(|tree| self.text(tree)), ",")
    }

    fn code(&self, tree: &Tree) -> Code {
        match tree.node() {
            Node::Number(value) if value.is_nan() => Code::atom("NA()"),
            Node::Number(value) => number(*value),
            Node::Text(own) => text(own),
            Node::Column(index) => match self.columns[*index].kind {
                Kind::Number | Kind::Label => Code::atom(cell(*index)),
                Kind::Date => Code::new(Binding::Sum, format!("N({})-{EPOCH}", cell(*index))),
                Kind::Boolean => Code::atom(format!("N({})", cell(*index))),
            },
            Node::Parameter(name) => Code::atom(*name),
            Node::Named(value, _) => self.code(value),
            Node::Negative(x) => self.code(x).negated(),
            Node::Binary(operator, a, b) => self.code(a).binary(*operator, self.code(b), STYLE),
            Node::Call(function, arguments) => Code::atom(call(*function, &self.list(arguments))),
            Node::Cases(cases, otherwise) => {
                let opened =
                    cases.iter().map(|(test, value)| format!("IF({},", self.list([test, value])));
                Code::atom(join(opened, "") + &self.text(otherwise) + &")".repeat(cases.len()))
            }
            Node::Lookup(key, cases) => self.lookup(key, cases),
            Node::Pieces(x, pieces) => self.code(&x.search(pieces)),
            Node::Among(key, literals) => self.among(key, literals),
            Node::IsPresent(x) => Code::atom(self.is_present(x)),
            Node::Not(test) => Code::atom(format!("NOT({})", self.text(test))),
            Node::All(tests) if tests.is_empty() => Code::atom("TRUE()"),
            Node::Any(tests) if tests.is_empty() => Code::atom("FALSE()"),
            Node::All(tests) => Code::atom(format!("AND({})", self.list(tests))),
            Node::Any(tests) => Code::atom(format!("OR({})", self.list(tests))),
        }
    }

    /// `=` and the lookup functions ignore case, and the latter read `*` and `?` as wildcards.
    fn matches(&self, key: &Tree, candidates: &str) -> String {
        match *key.node() {
            Node::Column(index) if self.columns[index].kind == Kind::Label => {
                format!("EXACT({},{candidates})", cell(index))
            }
            _ => format!("({}={candidates})", self.code(key).at(Binding::Sum)),
        }
    }

    fn matches_array<'t>(
        &self,
        key: &Tree,
        literals: impl IntoIterator<Item = &'t Tree>,
    ) -> String {
        self.matches(key, &format!("{{{}}}", self.list(literals)))
    }

    fn among(&self, key: &Tree, literals: &[Tree]) -> Code {
        if let [only] = literals {
            return Code::atom(self.matches(key, &self.text(only)));
        }
        let ones: Vec<_> = literals.iter().map(|literal| (literal.clone(), 1.0.into())).collect();
        Code::new(Binding::Comparison, format!("{}>0", self.lookup(key, &ones).text))
    }

    /// A sum, which nests no deeper however many cases there are.
    fn lookup(&self, key: &Tree, cases: &[(Tree, Tree)]) -> Code {
        let (plain, others): (Vec<_>, Vec<_>) =
            cases.iter().partition(|(literal, value)| is_plain(literal) && is_plain(value));
        let array = (!plain.is_empty()).then(|| {
            let found = self.matches_array(key, plain.iter().map(|(literal, _)| literal));
            if plain.iter().all(|(_, value)| value.constant() == Some(1.0)) {
                return format!("SUMPRODUCT(1*{found})");
            }
            format!("SUMPRODUCT({found}*{{{}}})", self.list(plain.iter().map(|(_, value)| value)))
        });
        let others = others.into_iter().map(|(literal, value)| {
            format!("IF({},{},0)", self.matches(key, &self.text(literal)), self.text(value))
        });
        Code::new(Binding::Sum, join(array.into_iter().chain(others), "+"))
    }

    /// Arithmetic would read an empty cell as 0.
    fn is_present(&self, x: &Tree) -> String {
        let Node::Column(index) = *x.node() else { return format!("ISNUMBER({})", self.text(x)) };
        let cell = cell(index);
        match self.columns[index].kind {
            Kind::Number | Kind::Date => format!("ISNUMBER({cell})"),
            Kind::Boolean => format!("OR(ISLOGICAL({cell}),ISNUMBER({cell}))"),
            Kind::Label => format!("(LEN({cell})>0)"),
        }
    }
}

fn call(function: Function, arguments: &str) -> String {
    let date = format!("{arguments}+{EPOCH}");
    match function {
        Function::Common(name) => format!("{}({arguments})", name.to_uppercase()),
        Function::Floor => format!("INT({arguments})"),
        Function::Log2 => format!("LOG({arguments},2)"),
        // Not `^`, under which -x^2 is the square of -x.
        Function::Power => format!("POWER({arguments})"),
        Function::Remainder => format!("MOD({arguments})"),
        Function::Normal => format!("NORMSDIST({arguments})"),
        Function::Calendar(DatePart::Year) => format!("YEAR({date})"),
        Function::Calendar(DatePart::Month) => format!("MONTH({date})"),
        Function::Calendar(DatePart::Day) => format!("DAY({date})"),
        Function::Calendar(DatePart::DayOfYear) => format!("({date}-DATE(YEAR({date}),1,1)+1)"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_go_on_past_z() {
        assert_eq!([0, 25, 26, 701, 702].map(cell), ["A2", "Z2", "AA2", "ZZ2", "AAA2"]);
    }

    #[test]
    fn only_functions_count_as_nesting() {
        assert_eq!(nesting(r#"=N("IF(IF(""IF(")+IF(((A2+1)*LOG10(B2))<1,2,3)"#), 2);
    }

    #[test]
    fn numbers_have_fifteen_digits() {
        let printed = [1.0 / 3.0, -2.5e-9, 1e-320, 100.0].map(|value| number(value).text);
        assert_eq!(printed, ["0.333333333333333", "-2.5E-9", "0", "100"]);
    }

    #[test]
    fn long_text_is_joined_from_short_literals() {
        let joined = text(&"\"".repeat(300)).text;
        assert!(joined.split('&').all(|literal| literal.len() - 2 <= 255));
        assert_eq!(joined.matches('"').count(), 600 + 2 * 3);
    }
}
