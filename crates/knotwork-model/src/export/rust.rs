//! A program as a Rust function.

use std::collections::{BTreeSet, HashMap, HashSet};

use knotwork_basis::Piece;
use knotwork_core::{Field, Kind};

use super::code::{Binding, Code, Style, join};
use super::program::Program;
use super::tree::{Function, Node, Tree};
use super::{Result, link};

const STYLE: Style = Style { space: " ", equals: "==" };

/// Keywords of every edition, and the functions that the output may define.
const TAKEN: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield calendar normal piecewise";

const PIECEWISE: &str = "\
// Each row holds where a piece starts, its origin, and its coefficients from the constant up.
fn piecewise<const N: usize>(x: f64, rows: &[[f64; N]]) -> f64 {
    let row = &rows[rows[1..].partition_point(|row| row[0] <= x)];
    row[2..].iter().rev().fold(0.0, |sum, term| sum * (x - row[1]) + term)
}";

const CALENDAR: &str = "\
// The year, month, day of the month and day of the year.
fn calendar(days: f64) -> [f64; 4] {
    let leaps = |year: f64| (year / 4.0).floor() - (year / 100.0).floor() + (year / 400.0).floor();
    let start = |year: f64| 365.0 * (year - 1970.0) + leaps(year - 1.0) - 477.0;
    let latest = ((days + 2.0) / 365.2425).floor() + 1970.0;
    let year = if days < start(latest) { latest - 1.0 } else { latest };
    let february = 28.0 + leaps(year) - leaps(year - 1.0);
    let day_of_year = days - start(year) + 1.0;
    let (mut month, mut day) = (1.0, day_of_year);
    for &length in &[31.0, february, 31.0, 30.0, 31.0, 30.0, 31.0, 31.0, 30.0, 31.0, 30.0] {
        if day <= length {
            break;
        }
        month += 1.0;
        day -= length;
    }
    [year, month, day, day_of_year]
}";

pub fn print(program: &Program<'_>) -> Result<String> {
    let mut printer = Printer::new(program.columns);
    // Users' text is escaped onto one line, and kept out of doc comments, which are Markdown.
    let mut lines = vec![format!("// {}", one_line(program.formula))];
    let (summary, result_type, missing) = match program.classes {
        Some(classes) => {
            lines.push(format!("// Classes: {classes:?}"));
            let count = classes.len();
            (
                "The probability of each class",
                format!("[f64; {count}]"),
                format!("[f64::NAN; {count}]"),
            )
        }
        None => ("The mean response", "f64".to_owned(), "f64::NAN".to_owned()),
    };
    lines.push(format!("/// {summary}, or NaN if an input is missing or a level is unknown."));
    lines.push("#[allow(unused_variables, clippy::all, clippy::pedantic)]".into());
    lines.push("pub fn predict(".into());
    lines.extend(program.columns.iter().zip(&printer.parameters).map(|(field, name)| {
        let (kind, unit) = match field.kind {
            Kind::Number => ("f64", ""),
            Kind::Date => ("f64", ", in days since 1970"),
            Kind::Boolean => ("bool", ""),
            Kind::Label => ("&str", ""),
        };
        format!("    {name}: {kind}, // {:?}{unit}", field.name)
    }));
    lines.push(format!(") -> {result_type} {{"));

    let is_valid = printer.text(&program.is_valid);
    let results = printer.list(&program.results, ", ");
    let results = if program.classes.is_some() { format!("[{results}]") } else { results };
    let body = printer
        .definitions
        .into_iter()
        .map(|definition| definition + "\n")
        .chain(printer.statements);
    let body = body.chain([
        format!("let is_valid = {is_valid};"),
        format!("if is_valid {{ {results} }} else {{ {missing} }}"),
    ]);
    let indent = |line: &str| format!("    {line}").trim_end().to_owned();
    lines.extend(body.map(|block| join(block.split('\n').map(indent), "\n")));
    lines.push("}".into());
    Ok(lines.join("\n"))
}

fn one_line(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\'' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

fn number(value: f64) -> String {
    match value {
        f64::INFINITY => "f64::INFINITY".into(),
        f64::NEG_INFINITY => "f64::NEG_INFINITY".into(),
        _ if value.is_nan() => "f64::NAN".into(),
        _ => format!("{value:?}"),
    }
}

struct Printer<'p> {
    columns: &'p [&'p Field],
    parameters: Vec<String>,
    taken: HashSet<String>,
    /// The variable that holds each named node, by the node's address.
    variables: HashMap<*const Node, String>,
    /// The inner functions that are called.
    definitions: BTreeSet<String>,
    statements: Vec<String>,
}

impl<'p> Printer<'p> {
    fn new(columns: &'p [&'p Field]) -> Self {
        let mut printer = Self {
            columns,
            parameters: Vec::new(),
            taken: TAKEN.split(' ').map(String::from).collect(),
            variables: HashMap::new(),
            definitions: BTreeSet::new(),
            statements: Vec::new(),
        };
        printer.parameters = columns.iter().map(|field| printer.identifier(&field.name)).collect();
        printer
    }

    /// An unused name in snake case, made of a text's ASCII letters and digits.
    fn identifier(&mut self, text: &str) -> String {
        const MOST_WORDS: usize = 4;
        let words =
            text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
        let mut stem = join(words.take(MOST_WORDS).map(str::to_lowercase), "_");
        if !stem.starts_with(char::is_alphabetic) {
            stem.insert(0, 'x');
        }
        let (mut name, mut attempt) = (stem.clone(), 1);
        while !self.taken.insert(name.clone()) {
            attempt += 1;
            name = format!("{stem}_{attempt}");
        }
        name
    }

    fn text(&mut self, tree: &Tree) -> String {
        self.code(tree).text
    }

    fn list(&mut self, trees: &[Tree], separator: &str) -> String {
        join(trees.iter().map(|tree| self.text(tree)), separator)
    }

    fn code(&mut self, tree: &Tree) -> Code {
        let loose = |text: String| Code::new(Binding::Loose, text);
        match tree.node() {
            Node::Number(value) => Code::number(number(*value)),
            Node::Text(text) => Code::atom(format!("{text:?}")),
            Node::Column(index) if self.columns[*index].kind == Kind::Boolean => {
                Code::atom(format!("f64::from(u8::from({}))", self.parameters[*index]))
            }
            Node::Column(index) => Code::atom(&self.parameters[*index]),
            Node::Parameter(name) => Code::atom(*name),
            Node::Named(value, meaning) => Code::atom(self.variable(tree, value, meaning)),
            Node::Negative(x) => self.code(x).negated(),
            Node::Binary(operator, a, b) => self.code(a).binary(*operator, self.code(b), STYLE),
            Node::Call(function, arguments) => Code::atom(self.call(*function, arguments)),
            Node::Cases(cases, otherwise) => {
                let cases = cases.iter().map(|(test, x)| {
                    format!("if {} {{ {} }} else ", self.text(test), self.text(x))
                });
                loose(format!("{}{{ {} }}", join(cases, ""), self.text(otherwise)))
            }
            Node::Lookup(key, cases) => {
                let arms = cases
                    .iter()
                    .map(|(own, x)| format!("{} => {},\n", self.text(own), self.text(x)));
                let arms = (join(arms, "") + "_ => 0.0,").replace('\n', "\n    ");
                loose(format!("match {} {{\n    {arms}\n}}", self.text(key)))
            }
            Node::Pieces(x, pieces) => Code::atom(self.piecewise(x, pieces)),
            Node::Among(key, literals) => match &literals[..] {
                [only] => self.code(&key.equals(only)),
                _ => Code::atom(format!(
                    "[{}].contains(&{})",
                    self.list(literals, ", "),
                    self.code(key).at(Binding::Atom)
                )),
            },
            Node::IsPresent(x) => match *x.node() {
                Node::Column(index) if self.columns[index].kind == Kind::Label => {
                    Code::new(Binding::Signed, format!("!{}.is_empty()", self.parameters[index]))
                }
                _ => Code::atom(format!("f64::is_finite({})", self.text(x))),
            },
            Node::Not(test) => {
                Code::new(Binding::Signed, format!("!{}", self.code(test).at(Binding::Signed)))
            }
            Node::All(tests) if tests.is_empty() => Code::atom("true"),
            Node::Any(tests) if tests.is_empty() => Code::atom("false"),
            Node::All(tests) => loose(self.connect(tests, " && ")),
            Node::Any(tests) => loose(self.connect(tests, " || ")),
        }
    }

    fn connect(&mut self, tests: &[Tree], symbol: &str) -> String {
        join(tests.iter().map(|test| self.code(test).at(Binding::Comparison)), symbol)
    }

    /// Nothing in a tree can fail, so any part of it may be computed beforehand.
    fn variable(&mut self, named: &Tree, value: &Tree, meaning: &str) -> String {
        let address = std::ptr::from_ref(named.node());
        if !self.variables.contains_key(&address) {
            let (value, name) = (self.text(value), self.identifier(meaning));
            self.statements.push(format!("// {}\nlet {name}: f64 = {value};", one_line(meaning)));
            self.variables.insert(address, name);
        }
        self.variables[&address].clone()
    }

    fn call(&mut self, function: Function, arguments: &[Tree]) -> String {
        let name = match function {
            Function::Common(name) => name,
            Function::Floor => "floor",
            Function::Log2 => "log2",
            Function::Power => "powf",
            Function::Remainder => {
                return format!("std::ops::Rem::rem({})", self.list(arguments, ", "));
            }
            Function::Normal => {
                let body = self.text(&link::normal(&Node::Parameter("z").into()));
                self.definitions.insert(format!("fn normal(z: f64) -> f64 {{\n    {body}\n}}"));
                return format!("normal({})", self.list(arguments, ", "));
            }
            Function::Calendar(part) => {
                self.definitions.insert(CALENDAR.into());
                return format!("calendar({})[{}]", self.list(arguments, ", "), part as usize);
            }
        };
        format!("f64::{name}({})", self.list(arguments, ", "))
    }

    fn piecewise(&mut self, x: &Tree, pieces: &[Piece]) -> String {
        self.definitions.insert(PIECEWISE.into());
        let order = pieces.iter().map(|piece| piece.coefficients.len()).fold(0, usize::max);
        let row = |piece: &Piece| {
            let terms =
                piece.coefficients.iter().copied().chain(std::iter::repeat(0.0)).take(order);
            format!(
                "    [{}],\n",
                join([piece.from, piece.origin].into_iter().chain(terms).map(number), ", ")
            )
        };
        format!("piecewise({}, &[\n{}])", self.text(x), join(pieces.iter().map(row), ""))
    }
}
