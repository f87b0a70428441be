//! The functions that every Go template has.

use super::{
    datum::Datum,
    error::{Result, fail},
};
use crate::json::size::{Budget, Size};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use std::cmp::Ordering;

/// The names of the supported built-in functions. `and` and `or` are evaluated in `run`, since they
/// may leave an argument unread.
pub const BUILT_IN: &[&str] = &[
    "and", "eq", "ge", "gt", "html", "index", "le", "len", "lt", "ne", "not", "or", "print",
    "printf", "println", "slice", "urlquery",
];

pub fn call<'a>(name: &str, arguments: &[Datum<'a>], budget: &mut Budget) -> Result<Datum<'a>> {
    let result = match (name, arguments) {
        ("not", [one]) => Some(Value::from(!one.is_true()).into()),
        ("len", [one]) => length(&one.value).map(|count| Value::from(count).into()),
        ("index", [first, keys @ ..]) => {
            let mut keys = keys.iter();
            keys.try_fold(first.clone(), |found, key| found.index(&key.value))
        }
        _ => {
            // The other functions read the whole of each argument, so the budget pays for that.
            for argument in arguments {
                let size = Size::of(&argument.value);
                budget.spend(Size::text(size.values + size.bytes))?;
            }
            of_values(name, arguments)?.map(Datum::from)
        }
    };
    let Some(result) = result else {
        return fail(format!("{name} cannot take these arguments"));
    };
    budget.spend(Size::text(result.value.as_str().map_or(0, str::len)))?;
    Ok(result)
}

fn of_values(name: &str, arguments: &[Datum<'_>]) -> Result<Option<Value>> {
    let values = Vec::from_iter(arguments.iter().map(|one| &*one.value));
    // Go would compare or print a pointer's address, so a pointer may only be tested for nil.
    let is_nil_test = ["eq", "ne"].contains(&name) && values.contains(&&Value::Null);
    if arguments.iter().any(Datum::is_pointer) && !is_nil_test {
        return fail(format!(
            "{name} cannot take an optional field; print it by itself, or test it with if"
        ));
    }
    Ok(match (name, values.as_slice()) {
        ("eq", [first, others @ ..]) if !others.is_empty() => Some(others.contains(first).into()),
        ("ne", [first, second]) => Some((first != second).into()),
        ("lt", [first, second]) => order(first, second).map(|it| it.is_lt().into()),
        ("le", [first, second]) => order(first, second).map(|it| it.is_le().into()),
        ("gt", [first, second]) => order(first, second).map(|it| it.is_gt().into()),
        ("ge", [first, second]) => order(first, second).map(|it| it.is_ge().into()),
        ("slice", [whole, bounds @ ..]) => slice(whole, bounds),
        ("printf", [Value::String(format), ..]) => Some(printf(format, &arguments[1..])?.into()),
        ("print", _) => Some(print(arguments, are_spaced)?.into()),
        ("println", _) => Some((print(arguments, |_, _| true)? + "\n").into()),
        ("html", _) => Some(escape_html(&print(arguments, are_spaced)?).into()),
        ("urlquery", _) => Some(escape_query(&print(arguments, are_spaced)?).into()),
        _ => None,
    })
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.len()),
        Value::Array(items) => Some(items.len()),
        Value::Object(fields) => Some(fields.len()),
        _ => None,
    }
}

fn order(first: &Value, second: &Value) -> Option<Ordering> {
    match (first, second) {
        (Value::String(first), Value::String(second)) => Some(first.cmp(second)),
        _ => Some(first.as_i64()?.cmp(&second.as_i64()?)),
    }
}

fn slice(whole: &Value, bounds: &[&Value]) -> Option<Value> {
    let bound = |value: &Value| usize::try_from(value.as_u64()?).ok();
    let range = match bounds {
        [] => 0..length(whole)?,
        [from] => bound(from)?..length(whole)?,
        [from, to] => bound(from)?..bound(to)?,
        _ => return None,
    };
    match whole {
        Value::String(text) => text.get(range).map(Value::from),
        _ => whole.as_array()?.get(range).map(Value::from),
    }
}

fn are_spaced(before: &Value, after: &Value) -> bool {
    !before.is_string() && !after.is_string()
}

fn print(all: &[Datum<'_>], are_spaced: fn(&Value, &Value) -> bool) -> Result<String> {
    let mut out = String::new();
    for (index, one) in all.iter().enumerate() {
        if index > 0 && are_spaced(&all[index - 1].value, &one.value) {
            out.push(' ');
        }
        out.push_str(&one.printed()?);
    }
    Ok(out)
}

fn printf(format: &str, values: &[Datum<'_>]) -> Result<String> {
    let mut out = String::new();
    let mut values = values.iter();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        match (c, (c == '%').then(|| chars.next()).flatten()) {
            ('%', Some('%')) => out.push('%'),
            ('%', Some(verb @ ('s' | 'd' | 'v' | 't' | 'q'))) => match values.next() {
                Some(value) if verb == 'q' => out += &Value::from(value.printed()?).to_string(),
                Some(value) => out += &value.printed()?,
                None => return fail("printf has too few values"),
            },
            ('%', _) => return fail("printf supports only %s, %d, %v, %t and %q"),
            _ => out.push(c),
        }
    }
    Ok(out)
}

pub fn escape_html(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' => out.push_str("&#34;"),
            '&' => out.push_str("&amp;"),
            '\'' => out.push_str("&#39;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\0' => out.push('\u{fffd}'),
            _ => out.push(c),
        }
    }
    out
}

fn escape_query(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    let escaped = utf8_percent_encode(text, ESCAPED).to_string();
    escaped.replace("%20", "+")
}
