//! From text to tokens.

use std::ops::Range;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_while};

use crate::error::{FormulaError, Result};
use crate::{BinaryOperator, MAX_LENGTH, Node};

type Lexed<T> = std::result::Result<T, EmptyError>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Number(f64),
    Text(String),
    Word(String),
    Backticked(String),
    Operator(BinaryOperator),
    /// One of `( ) , = ~ !`.
    Mark(char),
    End,
}

/// Splits a formula into tokens, the last of which is [`Token::End`].
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>> {
    if text.len() > MAX_LENGTH {
        let message = format!("the formula is longer than the limit of {MAX_LENGTH} bytes");
        return Err(FormulaError::new(message, 0..0));
    }
    let (mut rest, mut tokens) = (text, Vec::new());
    loop {
        // Blanks may be empty, so they always match.
        let _ = blanks(&mut rest);
        let start = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Token::End, start..start));
            return Ok(tokens);
        };
        let unknown = |_| FormulaError::new(advice(first), start..start + first.len_utf8());
        let token = token(&mut rest).map_err(unknown)?;
        tokens.push((token, start..text.len() - rest.len()));
    }
}

/// The constant that a word stands for.
pub(crate) fn keyword(word: &str) -> Option<Node> {
    Some(match word {
        "TRUE" => Node::Boolean(true),
        "FALSE" => Node::Boolean(false),
        "NA" | "NaN" => Node::Number(f64::NAN),
        "Inf" => Node::Number(f64::INFINITY),
        "pi" => Node::Number(std::f64::consts::PI),
        _ => return None,
    })
}

/// Whether a name can be written without backticks.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let whole = matches!(token.parse(name), Ok(Token::Word(word)) if word == name);
    whole && keyword(name).is_none()
}

fn advice(character: char) -> String {
    match character {
        '"' | '\'' | '`' | '“' | '”' | '‘' | '’' => "this quote is never closed".into(),
        '$' => "write the column's name alone, without the table's name and `$`".into(),
        '%' => "the operators with % are %%, %/% and %in%".into(),
        '²' | '³' => "write a power as I(x^2)".into(),
        _ => format!("unexpected {character:?}; a column's name that holds it goes in `backticks`"),
    }
}

fn blanks(input: &mut &str) -> Lexed<()> {
    let blank = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    let comment = preceded('#', take_till(0.., ['\n', '\r']));
    repeat(0.., alt((take_while(1.., blank), comment))).parse_next(input)
}

fn token(input: &mut &str) -> Lexed<Token> {
    alt((
        number.map(Token::Number),
        preceded(opt((word, "::")), word).map(|word| Token::Word(word.to_owned())),
        quoted(&['"'], &['"']).map(Token::Text),
        quoted(&['\''], &['\'']).map(Token::Text),
        quoted(&['“', '”', '„'], &['”', '“', '"']).map(Token::Text),
        quoted(&['‘', '’'], &['’', '\'']).map(Token::Text),
        quoted(&['`'], &['`']).map(Token::Backticked),
        operator.map(Token::Operator),
        alt((one_of(['(', ')', ',', '=', '~', '!']), one_of(['∼', '˜', '～']).value('~')))
            .map(Token::Mark),
    ))
    .parse_next(input)
}

fn number(input: &mut &str) -> Lexed<f64> {
    let mantissa = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-', '−'])), digit1);
    let digits = (mantissa, opt(exponent)).take();
    let value = digits.verify_map(|digits: &str| digits.replace('−', "-").parse().ok());
    terminated(value, opt('L')).parse_next(input)
}

fn word<'a>(input: &mut &'a str) -> Lexed<&'a str> {
    // Unicode counts the typeset caret ˆ as a letter.
    let first = |c: char| (c.is_alphabetic() && c != 'ˆ') || matches!(c, '.' | '_');
    let later = |c: char| first(c) || matches!(c, '0'..='9' | '\u{300}'..='\u{36f}');
    (one_of(first), take_while(0.., later)).take().parse_next(input)
}

fn quoted<'a>(
    opening: &'static [char],
    closing: &'static [char],
) -> impl Parser<&'a str, String, EmptyError> {
    let escape = preceded('\\', any).map(|c| match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    });
    let characters = repeat(0.., alt((escape, none_of(closing))));
    preceded(one_of(opening), terminated(characters, one_of(closing)))
}

fn operator(input: &mut &str) -> Lexed<BinaryOperator> {
    use BinaryOperator::*;
    /// Longer spellings come first. Those beyond ASCII are what typeset pages hold.
    #[rustfmt::skip]
    const SPELLINGS: &[(&str, BinaryOperator)] = &[
        ("%in%", In), ("%/%", Quotient), ("%%", Remainder), ("**", Power), ("||", Or), ("&&", And),
        ("==", Equal), ("!=", NotEqual), ("<=", LessOrEqual), (">=", GreaterOrEqual),
        ("|", Or), ("&", And), ("<", Less), (">", Greater), ("+", Add), ("-", Subtract),
        ("*", Multiply), ("/", Divide), (":", Colon), ("^", Power),
        ("−", Subtract), ("–", Subtract), ("‐", Subtract), ("∗", Multiply), ("×", Multiply),
        ("ˆ", Power), ("≤", LessOrEqual), ("≥", GreaterOrEqual), ("≠", NotEqual),
    ];
    let found = SPELLINGS.iter().find(|(spelling, _)| input.starts_with(spelling));
    let &(spelling, operator) = found.ok_or(EmptyError)?;
    spelling.value(operator).parse_next(input)
}
