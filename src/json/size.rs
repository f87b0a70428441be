//! Measures JSON, and sets the size limits that keep one large object from using up the memory and
//! time that other objects need.
//!
//! Parsed JSON can take a hundred times the memory of its text, and nearly all of that goes to
//! maps. So values, maps and text are each counted.

use serde_json::Value;
use std::{
    iter::Sum,
    ops::{Add, Mul},
};

pub const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub values: usize,
    /// The number of maps that are not empty.
    pub maps: usize,
    pub bytes: usize,
}

/// The limit that a size is over. Its message reads as the end of a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Excess {
    #[error("more than {0} values")]
    Values(usize),
    #[error("more than {0} maps")]
    Maps(usize),
    #[error("more than {} MiB of text", .0 / MIB)]
    Bytes(usize),
}

impl Size {
    /// The largest object that is read at all, apart from its status and its `managedFields`.
    pub const OBJECT: Size = Size {
        values: 100_000,
        maps: 40_000,
        bytes: 8 * MIB,
    };
    /// The limit on all that is rendered for one object: its pods, their labels and annotations,
    /// and what its templates print or compare.
    pub const RENDERED: Size = Size {
        values: 50_000,
        maps: 20_000,
        bytes: 4 * MIB,
    };

    pub const fn text(bytes: usize) -> Size {
        Size {
            values: 0,
            maps: 0,
            bytes,
        }
    }

    pub fn of(value: &Value) -> Size {
        let own = Size {
            values: 1,
            maps: 0,
            bytes: 0,
        };
        match value {
            Value::String(text) => own + Size::text(text.len()),
            Value::Array(items) => items.iter().fold(own, |size, item| size + Size::of(item)),
            Value::Object(fields) => {
                let own = Size {
                    maps: usize::from(!fields.is_empty()),
                    ..own
                };
                fields.iter().fold(own, |size, (key, field)| {
                    size + Size::text(key.len()) + Size::of(field)
                })
            }
            _ => own,
        }
    }

    /// Measures JSON text without parsing it. An empty map or list counts as two values, and
    /// punctuation counts as text.
    pub fn of_json(json: &[u8]) -> Size {
        let mut size = Size {
            values: 1,
            maps: 0,
            bytes: json.len(),
        };
        let mut quoted = false;
        let mut escaped = false;
        for (index, byte) in json.iter().enumerate() {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'"' => quoted = !quoted,
                b'{' | b'[' | b',' if !quoted => {
                    size.values += 1;
                    size.maps += usize::from(*byte == b'{' && json.get(index + 1) != Some(&b'}'));
                }
                _ => {}
            }
        }
        size
    }

    pub fn within(self, limit: Size) -> Result<(), Excess> {
        if self.values > limit.values {
            Err(Excess::Values(limit.values))
        } else if self.maps > limit.maps {
            Err(Excess::Maps(limit.maps))
        } else if self.bytes > limit.bytes {
            Err(Excess::Bytes(limit.bytes))
        } else {
            Ok(())
        }
    }

    /// Returns about how many bytes of memory one parsed copy takes.
    pub fn footprint(self) -> usize {
        self.values * 64 + self.maps * 640 + self.bytes
    }
}

impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size {
            values: self.values + other.values,
            maps: self.maps + other.maps,
            bytes: self.bytes + other.bytes,
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), Add::add)
    }
}

impl Mul<usize> for Size {
    type Output = Size;

    fn mul(self, copies: usize) -> Size {
        Size {
            values: self.values * copies,
            maps: self.maps * copies,
            bytes: self.bytes * copies,
        }
    }
}

/// A limit that several steps draw on. Once it is spent, every later step fails at once.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    limit: Size,
    spent: Size,
}

impl Budget {
    pub fn new(limit: Size) -> Budget {
        Budget {
            limit,
            spent: Size::default(),
        }
    }

    pub fn spend(&mut self, size: Size) -> Result<(), Excess> {
        self.spent = self.spent + size;
        self.check()
    }

    pub fn check(&self) -> Result<(), Excess> {
        self.spent.within(self.limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn text_and_tree_give_the_same_counts() {
        let value = json!({"a": [1, {"b": "{[,\"\\"}], "c": null});
        let parsed = Size::of(&value);
        let written = Size::of_json(value.to_string().as_bytes());
        assert_eq!([parsed.values, parsed.maps], [6, 2]);
        assert_eq!([written.values, written.maps], [6, 2]);
    }

    #[test]
    fn a_spent_budget_stays_spent_and_names_its_limit() {
        let mut budget = Budget::new(Size::RENDERED);
        assert_eq!(budget.spend(Size::text(4 * MIB)), Ok(()));
        assert_eq!(
            budget.spend(Size::text(1)).unwrap_err().to_string(),
            "more than 4 MiB of text"
        );
        assert!(budget.spend(Size::default()).is_err());
    }
}
