//! Which rows of a table belong to the same curve.

use std::collections::{BTreeMap, HashMap};

use super::columns::{Column, R, Role, telling_names};
use super::number;
use super::remarks::quoted;
use super::sheet::{Row, Sheet};
use crate::schedules::fingerprint;

/// Values that are the same to a reader: `BGF` and `bgf`, or `5` and `5.0`.
fn canonical(cell: &str) -> String {
    number::plain(cell).map_or_else(|| cell.to_lowercase(), |value| value.to_string())
}

/// A number for each row, which is the same for the rows of one curve.
pub(super) struct Grouping {
    pub curve_of_row: Vec<usize>,
    /// The columns that the labels show.
    shown: Vec<usize>,
    shows_titles: bool,
}

impl Grouping {
    pub fn new(sheet: &mut Sheet) -> Self {
        let mut this = Self {
            curve_of_row: vec![0; sheet.rows.len()],
            shown: Vec::new(),
            shows_titles: false,
        };
        this.refine(sheet.rows.iter().map(|row| sheet.titles[row.block].to_lowercase()));
        this.shows_titles = this.curve_of_row.iter().any(|&curve| curve > 0);

        let is_labelled = has_whole_labels(sheet);
        for place in telling_names().filter_map(|name| sheet.column(name)) {
            let values = values(sheet, place);
            let Column { name, role, .. } = &sheet.columns[place];
            let is_class = ["keys", "errors"].contains(&name.as_str()) && values[0].contains(':');
            let varies = values.iter().any(|value| *value != values[0]);
            let is_shown = match name.as_str() {
                "curve" if is_labelled => true,
                "label" | "series" => true,
                "source" => varies,
                _ => !is_labelled && (*role == Role::Name || is_class || varies),
            };
            if is_shown {
                this.shown.push(place);
            }
            this.refine(values.into_iter());
        }
        for role in [Role::Unknown, Role::Note] {
            for place in 0..sheet.columns.len() {
                if sheet.columns[place].role == role {
                    this.consider(sheet, place);
                }
            }
        }
        this
    }

    /// Splits each curve whose rows differ in these values.
    fn refine(&mut self, values: impl Iterator<Item = String>) {
        let mut numbers = HashMap::new();
        for (curve, value) in self.curve_of_row.iter_mut().zip(values) {
            let next = numbers.len();
            *curve = *numbers.entry((*curve, value)).or_insert(next);
        }
    }

    /// A column whose name is not known tells curves apart if each of its values has a curve's worth
    /// of rows. Either way the user hears of it, unless it is the same all along each curve.
    fn consider(&mut self, sheet: &mut Sheet, place: usize) {
        let Column { title, name, role } = sheet.columns[place].clone();
        let mut values = values(sheet, place);
        let merged = if role == Role::Note { Vec::new() } else { merged_cells(sheet, place) };
        merged.iter().for_each(|&index| values[index] = values[index - 1].clone());

        // For each curve and value, the first row, and whether another row has another r.
        let mut groups = BTreeMap::<usize, HashMap<&str, (&Row, bool)>>::new();
        let mut first_change = None;
        for ((row, &curve), value) in sheet.rows.iter().zip(&self.curve_of_row).zip(&values) {
            let of_curve = groups.entry(curve).or_default();
            let (first, has_two_sizes) = of_curve.entry(value).or_insert((row, false));
            *has_two_sizes |= first.cell(R) != row.cell(R);
            first_change = first_change.or((of_curve.len() > 1).then_some(row.line));
        }
        let numbers_the_rows = name == "column 1"
            && values.iter().all(|value| number::is_number(value))
            && values.windows(2).all(|pair| pair[0] != pair[1]);
        let Some(line) = first_change.filter(|_| !numbers_the_rows) else { return };
        let varying = groups.values().filter(|of_curve| of_curve.len() > 1);
        let makes_curves =
            varying.flat_map(HashMap::values).all(|&(_, has_two_sizes)| has_two_sizes);

        let column = if title.is_empty() { name } else { format!("the column {}", quoted(&title)) };
        if makes_curves && role == Role::Unknown {
            let cause = "changes here, and is taken to tell curves apart; if not, name it note";
            sheet.remarks.add(line, format!("{column} {cause}"));
            fill(sheet, place, &merged);
            self.shown.push(place);
            self.refine(values.into_iter());
        } else if makes_curves || role == Role::Unknown {
            let cause = "changes here, and is ignored; if it tells curves apart, name it label";
            sheet.remarks.add(line, format!("{column} {cause}"));
        }
    }

    pub fn label(&self, sheet: &Sheet, row: &Row) -> String {
        let part = |&place: &usize| match (sheet.columns[place].title.as_str(), row.cell(place)) {
            (_, "") => None,
            (_, cell) if sheet.columns[place].name == "lookup" && switch(cell).is_some() => {
                (switch(cell) == Some(true)).then(|| "look-up".into())
            }
            (_, cell) if sheet.columns[place].name == "schedule" => Some(match cell.parse() {
                Ok(schedule) => fingerprint(&schedule),
                Err(_) if cell.parse::<f64>().is_ok() => format!("schedule = {cell}"),
                Err(_) => cell.to_owned(),
            }),
            (title, cell) if !title.is_empty() && cell.parse::<f64>().is_ok() => {
                Some(format!("{title} = {cell}"))
            }
            (_, cell) => Some(cell.to_owned()),
        };
        let title =
            Some(&sheet.titles[row.block]).filter(|title| self.shows_titles && !title.is_empty());
        let parts = title.cloned().into_iter().chain(self.shown.iter().filter_map(part));
        parts.collect::<Vec<_>>().join(", ")
    }
}

/// Whether the column `curve` sums up the settings, as it does in what `--csv` prints.
fn has_whole_labels(sheet: &Sheet) -> bool {
    let [Some(curve), Some(t), Some(_)] = ["curve", "t", "cilow"].map(|name| sheet.column(name))
    else {
        return false;
    };
    sheet.rows.iter().all(|row| {
        let weight = format!("t = {}", canonical(row.cell(t)));
        row.cell(curve).split(", ").any(|part| part == weight)
    })
}

fn values(sheet: &Sheet, place: usize) -> Vec<String> {
    let is_switch = sheet.columns[place].name == "lookup";
    let value =
        |cell| switch(cell).filter(|_| is_switch).map_or(canonical(cell), |on| on.to_string());
    sheet.rows.iter().map(|row| value(row.cell(place))).collect()
}

/// A row that does not mention the look-up has none.
fn switch(cell: &str) -> Option<bool> {
    match canonical(cell).as_str() {
        "" | "false" | "no" | "0" => Some(false),
        "true" | "yes" | "1" => Some(true),
        _ => None,
    }
}

/// A spreadsheet saves a merged cell as its value, with empty cells below it. This fills them in.
pub(super) fn unmerge(sheet: &mut Sheet) {
    // In what Velo wrote, an empty cell is a setting that the decoder does not have.
    sheet.may_merge_cells &=
        ["failureswithin", "converged"].iter().all(|name| sheet.column(name).is_none());
    for place in 0..sheet.columns.len() {
        if !sheet.columns[place].tells_curves_apart() || !sheet.may_merge_cells {
            continue;
        }
        let merged = merged_cells(sheet, place);
        fill(sheet, place, &merged);
        let title = quoted(&sheet.columns[place].title);
        for pair in sheet.rows.windows(2) {
            if is_empty_below(pair, place) && !pair[0].cell(place).is_empty() {
                let cause = "is empty, which makes another curve; fill it in if that is wrong";
                sheet.remarks.add(pair[1].line, format!("{title} {cause}"));
            }
        }
    }
}

fn is_empty_below(pair: &[Row], place: usize) -> bool {
    pair[0].block == pair[1].block && pair[1].has(place) && pair[1].cell(place).is_empty()
}

/// The rows with an empty cell, in a column that starts with a value and never writes one twice running.
fn merged_cells(sheet: &Sheet, place: usize) -> Vec<usize> {
    let pairs = || sheet.rows.windows(2);
    let is_filled = |row: &Row| !row.cell(place).is_empty();
    let repeats = |pair: &[Row]| is_filled(&pair[0]) && pair[0].cell(place) == pair[1].cell(place);
    if !sheet.may_merge_cells || !sheet.rows.first().is_some_and(is_filled) || pairs().any(repeats)
    {
        return Vec::new();
    }
    (1..).zip(pairs()).filter(|(_, pair)| is_empty_below(pair, place)).map(|(row, _)| row).collect()
}

fn fill(sheet: &mut Sheet, place: usize, merged: &[usize]) {
    let title = quoted(&sheet.columns[place].title);
    for &index in merged {
        let above = sheet.rows[index - 1].cell(place).to_owned();
        let row = &mut sheet.rows[index];
        row.set(place, &above);
        sheet.remarks.add(row.line, format!("{title} is empty, and is taken from the row above"));
    }
}
