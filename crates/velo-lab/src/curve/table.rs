//! From a table with the columns `r`, `failures` and `trials` to its curves.
//!
//! Every row is used, or an error or a warning names its line and the cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::class::Class;
use super::columns::Role;
use super::counts::{self, CountReader, Counts};
use super::grouping::{self, Grouping};
use super::remarks::Remarks;
use super::sheet::{self, Gap, Row, Sheet};
use super::{Curve, Splitting, delimited, json_lines, number};
use crate::error::{Result, bad_data};
use crate::stats::Rate;

const MAX_CURVES: usize = 1_000;
/// A fit or a plot computes an exact interval for each point, which takes about a millisecond.
const MAX_POINTS: usize = 10_000;

/// The curves and the warnings. With iteration limits, only the rates at those limits are read.
pub(super) fn parse(text: &str, limits: &[u32]) -> Result<(Vec<Curve>, Vec<String>)> {
    sheet::check_size(text)?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut sheet = if json_lines::is_claimed_by(&text) {
        json_lines::parse(&text)?
    } else {
        delimited::parse(&text)?
    };
    grouping::unmerge(&mut sheet);
    let counts = read_counts(&mut sheet, limits)?;
    let grouping = Grouping::new(&mut sheet);
    remark_on_gaps(&mut sheet, &grouping, &counts);

    let mut members = BTreeMap::<usize, (&Row, Vec<Counts>)>::new();
    for ((row, &curve), counts) in sheet.rows.iter().zip(&grouping.curve_of_row).zip(counts) {
        members.entry(curve).or_insert((row, Vec::new())).1.push(counts);
    }
    if members.len() > MAX_CURVES {
        bad_data!("the rows form {} curves, and the limit is {MAX_CURVES}", members.len());
    }
    let mut remarks = std::mem::take(&mut sheet.remarks);
    let mut curves = Vec::new();
    for (row, counts) in members.into_values() {
        let (estimates, counts) = counts.into_iter().partition(|row| row.estimate.is_some());
        let mut curve = Curve::new(grouping.label(&sheet, row), independent(counts, &mut remarks))?;
        curve.estimates = latest(estimates, &mut remarks);
        curves.push(with_sampling(curve, &sheet, row, &mut remarks));
    }
    let points: usize = curves.iter().map(|curve| curve.points.len() + curve.estimates.len()).sum();
    if points > MAX_POINTS {
        bad_data!("the curves have {points} points in all, and the limit is {MAX_POINTS}");
    }
    Ok((curves, remarks.into_warnings()))
}

/// Leaves in the sheet the rows that have counts at a wanted limit, and returns those counts.
fn read_counts(sheet: &mut Sheet, limits: &[u32]) -> Result<Vec<Counts>> {
    let reader = CountReader::new(sheet);
    let (iterations, within) = (sheet.column("iterations"), sheet.column("failureswithin"));
    let (mut all, mut gap) = (Vec::new(), Gap::None);
    let mut has_counts = false;
    for mut row in std::mem::take(&mut sheet.rows) {
        gap = gap.max(row.gap);
        let counts = match reader.read(&row)? {
            Ok(counts) => counts,
            Err(cause) => {
                sheet.remarks.add(row.line, cause);
                continue;
            }
        };
        has_counts = true;
        row.gap = std::mem::take(&mut gap);
        let has_stopped = reader.has_stopped(&row);
        let mut keep = |sheet: &mut Sheet, row, rate: Rate| {
            let rate = if has_stopped { super::without_last_failure(rate) } else { rate };
            all.push(Counts { rate, ..counts.clone() });
            sheet.push(row)
        };
        if limits.is_empty() {
            keep(sheet, row, counts.rate)?;
            continue;
        }
        let Some(place) = iterations else {
            bad_data!("no column is named iterations, so no iteration limit can be chosen")
        };
        let Some(own) = number::plain(row.cell(place)) else {
            sheet.remarks.add(row.line, "left out, for having no number under iterations");
            continue;
        };
        let within = within.and_then(|place| counts::list(row.cell(place))).unwrap_or_default();
        for &limit in limits.iter().filter(|&&limit| (1..=own).contains(&limit.into())) {
            let rate = match within.get(limit as usize - 1) {
                _ if u64::from(limit) == own => counts.rate,
                Some(&failures) if failures <= counts.rate.trials() => {
                    Rate::of(failures, counts.rate.trials())
                }
                Some(_) => bad_data!("line {}: failures_within is over the trials", row.line),
                None => continue,
            };
            let mut row = row.clone();
            row.set(place, &limit.to_string());
            keep(sheet, row, rate)?;
        }
    }
    if !has_counts {
        let causes = std::mem::take(&mut sheet.remarks).into_warnings();
        let cause = causes.first().map(|cause| format!("; {cause}")).unwrap_or_default();
        bad_data!("no row has numbers for r, failures and trials{cause}");
    }
    for limit in limits.iter().map(|&limit| Some(u64::from(limit))) {
        let has_limit =
            |row: &Row| iterations.and_then(|place| number::plain(row.cell(place))) == limit;
        if !sheet.rows.iter().any(has_limit) {
            bad_data!("no row gives the failures at {} iterations", limit.unwrap_or_default());
        }
    }
    Ok(all)
}

/// A comment, or a gap after which r starts again, may be all that sets two curves apart.
fn remark_on_gaps(sheet: &mut Sheet, grouping: &Grouping, counts: &[Counts]) {
    for (index, row) in sheet.rows.iter().enumerate().skip(1) {
        let is_doubtful = match row.gap {
            Gap::None => false,
            Gap::Blank => counts[index].r < counts[index - 1].r,
            Gap::Comment => true,
        };
        if is_doubtful && grouping.curve_of_row[index] == grouping.curve_of_row[index - 1] {
            let cause = "continues the curve above the gap or comment; if it starts another, add a \
                         column named label";
            sheet.remarks.add(row.line, cause);
        }
    }
}

/// The rates of a curve's rows, without any row that may count another's trials again.
fn independent(mut rows: Vec<Counts>, remarks: &mut Remarks) -> Vec<(u32, Rate)> {
    rows.sort_by_key(|row| Reverse(row.rate.trials()));
    let mut counted = HashMap::<(u32, String), BTreeMap<u64, u64>>::new();
    rows.retain(|row| {
        let Some(seed) = &row.seed else { return true };
        let ends = counted.entry((row.r, seed.clone())).or_default();
        // A row that does not say which of the seed's trials it counts may count any of them.
        let any = 0..u64::MAX;
        let ranges = row.ranges.as_deref().unwrap_or(std::slice::from_ref(&any));
        let is_new = ranges.iter().all(|range| {
            ends.range(..range.end).next_back().is_none_or(|(_, &end)| end <= range.start)
        });
        if is_new {
            ends.extend(ranges.iter().map(|range| (range.start, range.end)));
        } else {
            remarks.add(row.line, "left out, for repeating trials of another row's r and seed");
        }
        is_new
    });

    rows.sort_by_key(|row| row.line);
    let unseeded: HashSet<u32> =
        rows.iter().filter(|row| row.seed.is_none()).map(|row| row.r).collect();
    let mut seen = HashSet::new();
    for row in rows.iter().filter(|row| !seen.insert(row.r) && unseeded.contains(&row.r)) {
        let cause = "added to an earlier row with the same r; unless these are independent trials \
                     of one curve, add a column named seed or label";
        remarks.add(row.line, cause);
    }
    rows.iter().map(|row| (row.r, row.rate)).collect()
}

/// The estimates of a curve's rows. A run that was resumed has several rows, of which the last holds.
fn latest(mut rows: Vec<Counts>, remarks: &mut Remarks) -> Vec<(u32, Splitting)> {
    let mut seen = HashSet::new();
    rows.reverse();
    rows.retain(|row| {
        let is_new = row.seed.is_none() || seen.insert((row.r, row.seed.clone()));
        if !is_new {
            remarks.add(row.line, "left out, for having the r and seed of a later estimate");
        }
        is_new
    });
    rows.into_iter().filter_map(|row| Some((row.r, row.estimate?))).collect()
}

/// Adds what a row says of how the keys and errors of its curve were drawn.
fn with_sampling(mut curve: Curve, sheet: &Sheet, row: &Row, remarks: &mut Remarks) -> Curve {
    let cell = |name| sheet.column(name).map_or("", |place| row.cell(place));
    let whole = |name| number::plain(cell(name)).and_then(|value| u32::try_from(value).ok());
    curve.shares_keys = number::plain(cell("errorsperkey")).is_some_and(|count| count > 1);

    let [keys, errors] = ["keys", "errors"].map(|name| match cell(name) {
        name if name.is_empty() || number::is_number(name) => "uniform",
        name => name,
    });
    let d = whole("d").or(whole("w").map(|w| w / 2));
    curve.weights = (d, whole("t"));
    curve.class = (|| Class::new(keys.parse().ok()?, errors.parse().ok()?, d?, whole("t")?))();

    let has_density = sheet.columns.iter().enumerate().any(|(place, column)| {
        let whole_space = if column.name.starts_with("log2") { 0 } else { 1 };
        column.role == Role::Counting
            && column.name.ends_with("density")
            && !row.cell(place).is_empty()
            && number::plain(row.cell(place)) != Some(whole_space)
    });
    let has_class = [keys, errors].iter().any(|name| !name.eq_ignore_ascii_case("uniform"));
    if curve.class.is_none() && (has_class || has_density) {
        let cause = "starts a curve of rates within a class, whose density is left out; to have it \
                     applied, give the columns d, t, keys and errors as `run` takes them";
        remarks.add(row.line, cause);
    }
    curve
}
