//! A program as an SQL expression.

use knotwork_core::{Field, Kind};

use super::code::{Binding, Code, Style, join};
use super::program::Program;
use super::tree::{DatePart, Function, GROUP, Node, Tree};
use super::variables::MILLISECONDS_PER_DAY;
use super::{ExportError, Result, link};

const STYLE: Style = Style { space: " ", equals: "=" };

/// SQLite compares each constant operand with all those before it, which takes half a minute for
/// 8,000 pieces. In a tree larger than this a constant is written `coalesce(constant, column)`,
/// which has the same value and escapes the search.
const LARGEST_PLAIN_TREE: usize = 10_000;

/// The Julian day of 1970-01-01.
const EPOCH: f64 = 2_440_587.5;

pub fn print(program: &Program<'_>) -> Result<String> {
    let results = program.guarded_results();
    let is_large = results.iter().map(Tree::size).sum::<usize>() > LARGEST_PLAIN_TREE;
    let anchor = any_number(program.columns).filter(|_| is_large);
    let printer = Printer { columns: program.columns, anchor };
    let results = results.iter().map(|result| printer.code(result).at(Binding::Atom));
    let text = match program.classes {
        Some(classes) => {
            let named =
                |(result, class)| format!("{result} AS {}", identifier(&format!("p_{class}")));
            join(results.zip(classes).map(named), ",\n")
        }
        None => results.collect(),
    };
    if let Some(at) = text.find('\0') {
        let part = text[..at].rsplit(['\'', '"']).next().unwrap_or_default();
        return Err(ExportError::inexpressible(
            format!("the text {part:?}"),
            "SQL cannot hold the NUL after it",
        ));
    }
    Ok(text)
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A short expression that reads a column and is a number.
fn any_number(columns: &[&Field]) -> Option<String> {
    match columns.iter().find(|field| field.kind == Kind::Number) {
        Some(field) => Some(identifier(&field.name)),
        None => Some(format!("length(CAST({} AS TEXT))", identifier(&columns.first()?.name))),
    }
}

struct Printer<'p> {
    columns: &'p [&'p Field],
    /// See [`LARGEST_PLAIN_TREE`].
    anchor: Option<String>,
}

impl Printer<'_> {
    fn text(&self, tree: &Tree) -> String {
        self.code(tree).text
    }

    fn list(&self, trees: &[Tree]) -> String {
        join(trees.iter().map(|tree| self.text(tree)), ", ")
    }

    fn operand(&self, tree: &Tree) -> Code {
        match tree.constant().and(self.anchor.as_ref()) {
            Some(anchor) => Code::atom(format!("coalesce({}, {anchor})", self.text(tree))),
            None => self.code(tree),
        }
    }

    fn code(&self, tree: &Tree) -> Code {
        let loose = |text: String| Code::new(Binding::Loose, text);
        match tree.node() {
            Node::Number(value) if value.is_nan() => Code::atom("NULL"),
            // Always with a point or an exponent, so that no division is of integers.
            Node::Number(value) => Code::number(format!("{:?}", value.clamp(-1e308, 1e308))),
            Node::Text(text) => Code::atom(format!("'{}'", text.replace('\'', "''"))),
            Node::Column(index) => column(self.columns[*index]),
            Node::Parameter(name) => Code::atom(*name),
            Node::Named(value, _) => self.code(value),
            Node::Negative(x) => self.code(x).negated(),
            Node::Binary(operator, a, b) => {
                self.operand(a).binary(*operator, self.operand(b), STYLE)
            }
            Node::Call(function, arguments) => Code::atom(self.call(*function, arguments)),
            Node::Cases(cases, otherwise) => {
                Code::atom(format!("CASE {} ELSE {} END", self.cases(cases), self.text(otherwise)))
            }
            Node::Lookup(key, cases) => {
                Code::atom(format!("CASE {} {} ELSE 0.0 END", self.text(key), self.cases(cases)))
            }
            Node::Pieces(x, pieces) => self.code(&x.search(pieces)),
            Node::Among(key, literals) => Code::new(
                Binding::Comparison,
                format!("{} IN ({})", self.code(key).at(Binding::Sum), self.list(literals)),
            ),
            Node::IsPresent(x) => Code::new(Binding::Comparison, self.is_present(x)),
            Node::Not(test) => loose(format!("NOT {}", self.code(test).at(Binding::Atom))),
            Node::All(tests) => loose(self.connect(tests, " AND ", "1 = 1")),
            Node::Any(tests) => loose(self.connect(tests, " OR ", "1 = 0")),
        }
    }

    fn cases(&self, cases: &[(Tree, Tree)]) -> String {
        let case = |(test, value): &(Tree, Tree)| {
            format!("WHEN {} THEN {}", self.text(test), self.text(value))
        };
        join(cases.iter().map(case), " ")
    }

    /// In groups, since SQLite counts each `AND` of a chain as a level.
    fn connect(&self, tests: &[Tree], word: &str, if_none: &str) -> String {
        match tests.len() {
            0 => if_none.to_owned(),
            1..=GROUP => {
                join(tests.iter().map(|test| self.code(test).at(Binding::Comparison)), word)
            }
            count => {
                let groups = tests.chunks(count.div_ceil(GROUP));
                join(groups.map(|group| format!("({})", self.connect(group, word, if_none))), word)
            }
        }
    }

    fn call(&self, function: Function, arguments: &[Tree]) -> String {
        let name = match function {
            Function::Common(name) => name,
            Function::Floor => "floor",
            Function::Log2 => "log2",
            Function::Power => "power",
            Function::Remainder => "mod",
            Function::Normal => {
                // The offset keeps the planner from copying the argument into each use.
                let body = self.text(&link::normal(&Node::Parameter("z").into()));
                let z = self.list(arguments);
                return format!("(SELECT {body} FROM (SELECT {z} AS z LIMIT 1 OFFSET 0) AS link)");
            }
            Function::Calendar(part) => {
                let code = match part {
                    DatePart::Year => 'Y',
                    DatePart::Month => 'm',
                    DatePart::Day => 'd',
                    DatePart::DayOfYear => 'j',
                };
                return format!(
                    "CAST(strftime('%{code}', {} + {EPOCH}) AS REAL)",
                    self.list(arguments)
                );
            }
        };
        format!("{name}({})", self.list(arguments))
    }

    /// SQLite lets any column hold text, which arithmetic would read as 0, and would take a number
    /// in a column of dates for a Julian day.
    fn is_present(&self, x: &Tree) -> String {
        if let Node::Column(index) = *x.node() {
            let name = identifier(&self.columns[index].name);
            match self.columns[index].kind {
                Kind::Number => {
                    return format!("(CAST({name} AS DOUBLE PRECISION) = {name}) IS TRUE");
                }
                Kind::Label => return format!("({} <> '') IS TRUE", self.text(x)),
                Kind::Date => {
                    return format!(
                        "({name} LIKE '____-__-__%' AND julianday({name}) > 0) IS TRUE"
                    );
                }
                Kind::Boolean => {}
            }
        }
        format!("(abs({}) < 1e308) IS TRUE", self.text(x))
    }
}

fn column(field: &Field) -> Code {
    let name = identifier(&field.name);
    match field.kind {
        Kind::Number => Code::new(Binding::Product, format!("1.0 * {name}")),
        Kind::Label => Code::atom(format!("CAST({name} AS TEXT)")),
        Kind::Date => Code::new(
            Binding::Product,
            format!("round((julianday({name}) - {EPOCH}) * {0:?}) / {0:?}", MILLISECONDS_PER_DAY),
        ),
        Kind::Boolean => {
            let is = |spellings| format!("WHEN lower(CAST({name} AS TEXT)) IN ({spellings}) THEN");
            Code::atom(format!(
                "CASE {} 1.0 {} 0.0 END",
                is("'1', '1.0', 'true'"),
                is("'0', '0.0', 'false'")
            ))
        }
    }
}
