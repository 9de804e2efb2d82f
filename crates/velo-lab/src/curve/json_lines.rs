//! Tables of one JSON object a line, such as `velo dfr run --json` prints.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::columns::{Column, Role};
use super::estimates;
use super::remarks::quoted;
use super::sheet::{Row, Sheet};
use crate::error::{Error, Result, bad_data};

/// The lines with their numbers, without empty ones, comments and Markdown's fences.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_content = |line: &str| {
        !line.is_empty() && !["#", "//", "```"].iter().any(|sign| line.starts_with(sign))
    };
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(lines).filter(move |(_, line)| is_content(line))
}

/// Whether the text sets out to be JSON, in this form or not.
pub(super) fn is_claimed_by(text: &str) -> bool {
    text.trim_start().starts_with('{')
        || lines(text).any(|(_, line)| {
            line.trim_start_matches('[').starts_with('{') && line.ends_with(['{', '}', ']', ','])
        })
}

fn is_unused(column: &Column) -> bool {
    column.role == Role::Ignored && !estimates::NAMES.contains(&column.name.as_str())
}

pub(super) fn parse(text: &str) -> Result<Sheet> {
    let mut sheet = Sheet::new();
    let mut places = HashMap::new();
    for (line, object) in lines(text) {
        if object.starts_with('[') {
            bad_data!(
                "line {line}: a JSON array; expected one object on each line, as `jq -c '.[]'` writes"
            );
        }
        let object: Map<String, Value> = serde_json::from_str(object).map_err(|error| {
            Error::Data(format!(
                "line {line}, column {}: expected one whole JSON object on each line",
                error.column()
            ))
        })?;
        let mut row = Row { line, ..Row::default() };
        for (key, value) in &object {
            let place = match places.get(key) {
                Some(&place) => place,
                None => sheet.place_of(Column::new(key), line)?,
            };
            places.insert(key.clone(), place);
            if row.has(place) {
                bad_data!("line {line}: two fields mean {}", quoted(&sheet.columns[place].name));
            }
            match value {
                _ if is_unused(&sheet.columns[place]) => {}
                Value::Null => {}
                Value::String(text) => row.set(place, text.trim()),

                value => row.set(place, &value.to_string()),
            }
        }
        sheet.push(row)?;
    }
    sheet.has_decimal_points = true;
    Ok(sheet)
}
