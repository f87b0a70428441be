//! Kubernetes quantities, compared by value and printed as Go prints them.
//!
//! The spelling matters: a graph's resources are embedded as text in its router's arguments.

use serde_json::Value;
use std::{cmp::Ordering, fmt, str::FromStr};

const NANO: i128 = 1_000_000_000;
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Format {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

#[derive(Clone, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    format: Format,
    /// The original text, in the few cases where Go keeps one that is not canonical (`1.500`,
    /// `+1`).
    verbatim: Option<Box<str>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("is not a quantity; write a number with an optional unit, such as 500m or 2Gi")]
pub struct NotAQuantity;

impl Quantity {
    /// Reads a JSON string or number.
    pub fn of(value: &Value) -> Option<Quantity> {
        match value {
            Value::String(text) => text.trim().parse().ok(),
            Value::Number(number) => number.to_string().parse().ok(),
            _ => None,
        }
    }

    pub fn whole(units: i64) -> Quantity {
        Quantity {
            nanos: i128::from(units) * NANO,
            ..Quantity::default()
        }
    }

    /// Makes a whole quantity that prints with a binary unit, such as `Mi`, where it can.
    pub fn bytes(count: i64) -> Quantity {
        Quantity {
            format: Format::Binary,
            ..Quantity::whole(count)
        }
    }

    /// Returns the value, rounded up to a whole number.
    pub fn units(&self) -> i64 {
        let units = self.nanos.saturating_add(NANO - 1).div_euclid(NANO);
        units.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    pub fn plus(&self, other: &Quantity) -> Quantity {
        let format = if self.nanos == 0 {
            other.format
        } else {
            self.format
        };
        Quantity {
            nanos: self.nanos.saturating_add(other.nanos),
            format,
            verbatim: None,
        }
    }
}

/// Returns the format, the power of ten and the power of 1024 that a suffix stands for.
fn unit(suffix: &str) -> Option<(Format, i32, u32)> {
    if let Some(index) = DECIMAL.iter().position(|known| *known == suffix) {
        return Some((Format::Decimal, index as i32 * 3 - 9, 0));
    }
    if let Some(index) = BINARY.iter().position(|known| *known == suffix) {
        return Some((Format::Binary, 0, index as u32));
    }
    let exponent: i16 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some((Format::Exponent, exponent.into(), 0))
}

/// Returns `digits × 10^shift`, rounded up, or `None` on overflow.
fn shifted(digits: i128, shift: i32) -> Option<i128> {
    match (10_i128.checked_pow(shift.unsigned_abs()), shift >= 0) {
        _ if digits == 0 => Some(0),
        (factor, true) => digits.checked_mul(factor?),
        (Some(divisor), false) => Some((digits - 1) / divisor + 1),
        (None, false) => Some(1),
    }
}

impl FromStr for Quantity {
    type Err = NotAQuantity;

    fn from_str(text: &str) -> Result<Quantity, NotAQuantity> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') || number.len() > 64
        {
            return Err(NotAQuantity);
        }
        let (format, exponent, power) = unit(suffix).ok_or(NotAQuantity)?;
        let push = |sum: i128, digit: u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
        let digits = whole
            .bytes()
            .chain(fraction.bytes())
            .try_fold(0, push)
            .ok_or(NotAQuantity)?;
        let scale = exponent - fraction.len() as i32;
        let mut nanos = digits
            .checked_mul(1 << (10 * power))
            .and_then(|n| shifted(n, scale + 9))
            .ok_or(NotAQuantity)?;
        if format == Format::Binary {
            nanos = nanos.min(i128::from(i64::MAX) * NANO);
        }
        let kept = format != Format::Binary
            && scale % 3 == 0
            && scale >= -9
            && digits % 1000 != 0
            && digits < 10_i128.pow(18)
            && whole.bytes().any(|digit| digit != b'0');
        let nanos = if text.starts_with('-') { -nanos } else { nanos };
        Ok(Quantity {
            nanos,
            format,
            verbatim: kept.then(|| text.into()),
        })
    }
}

/// Divides by `base` as often as it goes evenly, up to `most` times.
fn factor_out(mut value: i128, base: i128, most: usize) -> (i128, usize) {
    let mut times = 0;
    while times < most && value % base == 0 {
        value /= base;
        times += 1;
    }
    (value, times)
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(text) = &self.verbatim {
            return f.write_str(text);
        }
        if self.nanos == 0 {
            return f.write_str("0");
        }
        if self.format == Format::Binary
            && self.nanos % NANO == 0
            && (self.nanos / NANO).abs() >= 1024
        {
            let (value, index) = factor_out(self.nanos / NANO, 1024, BINARY.len() - 1);
            return write!(f, "{value}{}", BINARY[index]);
        }
        match (factor_out(self.nanos, 1000, DECIMAL.len() - 1), self.format) {
            ((value, index), Format::Exponent) if index != 3 => {
                write!(f, "{value}e{}", index as i32 * 3 - 9)
            }
            ((value, index), _) => write!(f, "{value}{}", DECIMAL[index]),
        }
    }
}

impl From<&Quantity> for Value {
    fn from(quantity: &Quantity) -> Value {
        Value::String(quantity.to_string())
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Quantity) -> bool {
        self.nanos == other.nanos
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Quantity) -> Option<Ordering> {
        Some(self.nanos.cmp(&other.nanos))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_as_go_does() {
        let pairs = [
            ("1000m", "1"),
            ("0.1", "100m"),
            ("1.5", "1500m"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("0.5Ki", "512"),
            ("1000", "1k"),
            ("12e6", "12e6"),
            ("1e4", "10e3"),
            ("0Mi", "0"),
            ("1.500", "1.500"),
            ("0.0000000001", "1n"),
            ("-2000M", "-2G"),
        ];
        for (written, printed) in pairs {
            assert_eq!(
                written.parse::<Quantity>().unwrap().to_string(),
                printed,
                "{written}"
            );
        }
    }

    #[test]
    fn refuses_what_is_no_quantity() {
        for text in [
            "", "Mi", "1GB", "1 Gi", "1.2.3", "1e", "one", "1e999", "--1",
        ] {
            assert_eq!(text.parse::<Quantity>(), Err(NotAQuantity), "{text}");
        }
    }
}
