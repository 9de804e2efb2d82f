//! JSON objects, one after another or in lists, read in memory that does not grow with their size.

use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeOwned, Deserializer, SeqAccess, Unexpected, Visitor,
};

use crate::code::MAX_R;

/// An error may quote a value of any length.
const LONGEST_CAUSE: usize = 200;

/// Gives `take` each object with the line on which it ends. Lines of remarks are left out.
pub(super) fn for_each<T: DeserializeOwned>(
    text: &str,
    expected: &str,
    mut take: impl FnMut(T, usize) -> Result<(), String>,
) -> Result<(), String> {
    let is_remark =
        |line: &str| ["#", "//", "```"].iter().any(|sign| line.trim_start().starts_with(sign));
    let mut plain = String::with_capacity(text.len() + 1);
    text.lines().for_each(|line| plain.extend([if is_remark(line) { "" } else { line }, "\n"]));

    let mut reader = Reader { rest: plain.trim_end(), line: 1 };
    while reader.peek().is_some() {
        let is_list = reader.skip('[');
        let mut has_more = !(is_list && reader.skip(']'));
        while has_more {
            let object = reader.object().map_err(|cause| format!("{cause}; {expected}"))?;
            let line = reader.line;
            take(object, line).map_err(|cause| format!("line {line}: {cause}"))?;
            has_more = is_list && reader.skip(',');
            if is_list && !has_more && !reader.skip(']') {
                return Err(format!("line {}: expected `,` or `]` in the list", reader.line));
            }
        }
    }
    Ok(())
}

struct Reader<'a> {
    rest: &'a str,
    line: usize,
}

impl Reader<'_> {
    fn advance(&mut self, bytes: usize) {
        let passed;
        (passed, self.rest) = self.rest.split_at(bytes);
        self.line += passed.matches('\n').count();
    }

    fn peek(&mut self) -> Option<char> {
        self.advance(self.rest.len() - self.rest.trim_start().len());
        self.rest.chars().next()
    }

    fn skip(&mut self, sign: char) -> bool {
        let is_there = self.peek() == Some(sign);
        self.advance(is_there.into());
        is_there
    }

    fn object<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let starts = self.peek() == Some('{');
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        match starts.then(|| stream.next()).flatten() {
            Some(Ok(object)) => {
                self.advance(stream.byte_offset());
                Ok(object)
            }
            Some(Err(error)) => {
                // The library counts lines from the start of the object.
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                let line = self.line + error.line().saturating_sub(1);
                Err(format!("line {line}: {cause:.LONGEST_CAUSE$}"))
            }
            None => Err(format!("line {}: no object starts here", self.line)),
        }
    }
}

/// A whole number. NumPy and spreadsheets write the position 212 as 212.0.
#[derive(Clone, Copy, Default)]
pub(super) struct Whole(pub u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_u64(Self(0))
    }
}

impl Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number from 0 up")
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        match f64::from(number as u32) == number {
            true => Ok(Self(number as u64)),
            false => Err(E::invalid_type(Unexpected::Float(number), &self)),
        }
    }
}

/// A list that is refused as soon as it is longer than any code.
#[derive(Default)]
pub(super) struct Positions(pub Vec<u32>);

impl<'de> Deserialize<'de> for Positions {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Positions {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of positions")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Whole(position)) = list.next_element()? {
            if self.0.len() == 2 * MAX_R as usize {
                return Err(de::Error::custom(format!("a list of over {} positions", 2 * MAX_R)));
            }
            // One that is too large is refused with the code's own bound.
            self.0.push(position.try_into().unwrap_or(u32::MAX));
        }
        self.0.shrink_to_fit();
        Ok(self)
    }
}
