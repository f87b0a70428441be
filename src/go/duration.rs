//! Go's `time.ParseDuration`, which Knative reads its annotations with.

const UNITS: [(&str, f64); 8] = [
    ("ns", 1e-9),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("μs", 1e-6),
    ("ms", 1e-3),
    ("s", 1.0),
    ("m", 60.0),
    ("h", 3600.0),
];
/// The longest duration in seconds, since Go counts nanoseconds in 64 bits.
const LONGEST: f64 = 9_223_372_036.0;

/// Parses a Go duration, such as `1h30m`, into seconds.
pub fn parse(text: &str) -> Option<f64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0.0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut seconds = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let (_, scale) = UNITS.iter().find(|(known, _)| *known == unit)?;
        seconds += number.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
            return (seconds <= LONGEST).then_some(sign * seconds);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn it_reads_what_go_reads() {
        for (text, seconds) in [
            ("0", 0.0),
            ("1h30m", 5400.0),
            ("-1.5m", -90.0),
            (".5s", 0.5),
        ] {
            assert_eq!(parse(text), Some(seconds), "{text}");
        }
        for text in [
            "", "60", "s", "1 h", "1d", "1hour", "1.2.3s", "--1s", "1e3s", "9999999h",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_parts_add_up(hours in 0..999_u32, minutes in 0..999_u32, seconds in 0..999_u32) {
            let total = f64::from(hours * 3600 + minutes * 60 + seconds);
            assert_eq!(parse(&format!("{hours}h{minutes}m{seconds}s")), Some(total));
        }

        #[test]
        fn any_text_gives_a_finite_number_or_none(text in "[-+0-9.hmsnuµ ]{0,12}") {
            assert!(parse(&text).is_none_or(f64::is_finite));
        }
    }
}
