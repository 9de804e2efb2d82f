//! Tables whose cells are set apart by commas, semicolons, tabs, bars or spaces.

use super::columns::{Column, NEEDED, R, Role};
use super::number::is_number;
use super::remarks::quoted;
use super::sheet::{Gap, MAX_CELLS, MAX_COLUMNS, Row, Sheet};
use crate::error::{Error, Result, bad_data};

const DELIMITERS: [u8; 5] = *b"\t,;| ";
/// The header must be among so many first lines.
const HEADER_SEARCH: usize = 1_000;
const TOTALS: [&str; 5] = ["total", "totals", "sum", "subtotal", "grand total"];

/// The cells of one line, or of several if a quoted cell runs on.
struct Line {
    number: usize,
    cells: Vec<String>,
    starts_with_quote: bool,
    follows_empty_line: bool,
}

impl Line {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// Empty rows, rules and Markdown's fences.
    fn is_blank(&self) -> bool {
        self.filled()
            .all(|cell| cell.chars().all(|c| "-=:+_".contains(c)) || cell.starts_with("```"))
    }

    fn is_comment(&self) -> bool {
        self.filled().next().is_some_and(|cell| cell.starts_with('#'))
    }

    fn count_numbers(&self) -> usize {
        self.filled().filter(|cell| is_number(cell)).count()
    }

    /// Its cells as the names of columns. A comment sign before them is not one.
    fn columns(&self, delimiter: u8) -> Vec<Column> {
        let has_sign = delimiter == b' ' && self.cells.first().is_some_and(|cell| cell == "#");
        self.cells.iter().skip(has_sign.into()).map(|cell| Column::new(cell)).collect()
    }

    /// The needed columns that it does not name.
    fn lacks(&self, delimiter: u8) -> Vec<&'static str> {
        let columns = self.columns(delimiter);
        let has = |name: &str| columns.iter().any(|column| column.name == name);
        // Rare-event estimates have no counts.
        let needed = if has("converged") && has("dfr") { &NEEDED[..=R] } else { &NEEDED };
        needed.iter().copied().filter(|name| !has(name)).collect()
    }
}

pub(super) fn parse(text: &str) -> Result<Sheet> {
    let (start, lines_before, delimiter) = find_header(text)?;
    let sheet =
        Sheet { may_merge_cells: true, has_decimal_points: delimiter == b',', ..Sheet::new() };
    let mut reader =
        Reader { sheet, delimiter, header: Vec::new(), above: Vec::new(), gap: Gap::None };
    // A quote in a title must not run on into the table, so these lines are split one by one.
    for (index, line) in text[..start].lines().enumerate() {
        split(line, delimiter, index)
            .try_for_each(|line| line.map(|line| reader.preamble(&line)))?;
    }
    let mut cells = 0;
    for line in split(&text[start..], delimiter, lines_before) {
        let line = line?;
        cells += line.cells.len();
        if cells > MAX_CELLS {
            bad_data!("line {}: a table may have at most {MAX_CELLS} cells", line.number);
        }
        reader.read(line)?;
    }
    for (line, _) in reader.above {
        reader.sheet.remarks.add(line, "left out, for having no counts");
    }
    Ok(reader.sheet)
}

/// The first line that names the needed columns: its offset, its index and its delimiter.
fn find_header(text: &str) -> Result<(usize, usize, u8)> {
    let (mut offset, mut doubtful, mut nearest) = (0, None, None);
    for (index, raw) in text.split_inclusive('\n').take(HEADER_SEARCH).enumerate() {
        let mut has_numbers = false;
        for delimiter in DELIMITERS {
            let Some(Ok(line)) = split(raw, delimiter, index).next() else { continue };
            has_numbers |= !line.is_comment() && line.count_numbers() >= NEEDED.len();
            match line.lacks(delimiter)[..] {
                // A comment or a sentence may name the columns before the real header does.
                [] if line.is_comment() || delimiter == b' ' => {
                    doubtful = Some((offset, index, delimiter));
                    break;
                }
                [] => return Ok((offset, index, delimiter)),
                [name] => nearest = nearest.or(Some((line.number, name))),
                _ => {}
            }
        }
        if has_numbers && doubtful.is_some() {
            break;
        }
        offset += raw.len();
    }
    let expected = "a table whose header has the columns r, failures and trials";
    doubtful.ok_or_else(|| {
        Error::Data(match nearest {
            Some((line, name)) => {
                format!("line {line}: no column is named {name}; expected {expected}")
            }
            None => format!(
                "expected a result file, or {expected}; if this is a workbook, an archive or \
                 UTF-16 without a byte-order mark, save the sheet as CSV in UTF-8"
            ),
        })
    })
}

/// Splits text that starts after so many lines of its file. A space stands for any run of spaces.
fn split(text: &str, delimiter: u8, lines_before: usize) -> impl Iterator<Item = Result<Line>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records().map(move |record| {
        let record = record.map_err(|error| Error::Data(error.to_string()))?;
        // The reader's position is that of the empty lines before a record.
        let (byte, line) =
            record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        let rest = &text.as_bytes()[byte..];
        let empty_lines = rest.iter().take_while(|&&byte| byte == b'\n').count();
        let number = lines_before + line + empty_lines;

        let is_padding = |c: char| c.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(c);
        let cells = record.iter().map(|cell| cell.trim_matches(is_padding));
        let cells = cells.filter(|cell| delimiter != b' ' || !cell.is_empty());
        let cells: Vec<String> = cells.take(MAX_COLUMNS + 1).map(str::to_owned).collect();
        if cells.len() > MAX_COLUMNS {
            bad_data!("line {number}: a table may have at most {MAX_COLUMNS} columns");
        }
        if record.iter().any(|cell| swallows_a_row(cell, delimiter)) {
            bad_data!(
                "line {number}: a quote opens here and takes in the rows below; close it or remove it"
            );
        }
        let starts_with_quote = rest.get(empty_lines) == Some(&b'"');
        Ok(Line { number, cells, starts_with_quote, follows_empty_line: empty_lines > 0 })
    })
}

/// A note may have several lines, but not with the numbers of a whole row among them.
fn swallows_a_row(cell: &str, delimiter: u8) -> bool {
    let pieces = cell.split([char::from(delimiter), '\n']).map(str::trim);
    let mut numbers = pieces.filter(|piece| piece.starts_with(|c: char| c.is_ascii_digit()));
    cell.contains('\n') && numbers.nth(1).is_some()
}

struct Heading {
    /// The column of the sheet.
    place: usize,
    is_named: bool,
}

struct Reader {
    sheet: Sheet,
    delimiter: u8,
    /// The latest header.
    header: Vec<Heading>,
    /// The lines of text since the last row of counts.
    above: Vec<(usize, String)>,
    gap: Gap,
}

impl Reader {
    fn preamble(&mut self, line: &Line) {
        if line.is_comment() || line.is_blank() {
            return;
        }
        if line.count_numbers() >= NEEDED.len() {
            self.sheet.remarks.add(line.number, "left out, for standing above the header");
        } else if !line.cells[0].starts_with("sep=") {
            self.sheet.titles[0] = join_titles(&self.sheet.titles[0], &self.text_of(line));
        }
    }

    fn read(&mut self, mut line: Line) -> Result<()> {
        if line.follows_empty_line || line.is_blank() {
            self.gap = self.gap.max(Gap::Blank);
        }
        if line.is_blank() {
            return Ok(());
        }
        if self.header.is_empty() || line.count_numbers() == 0 && self.is_header(&line) {
            return self.read_header(&line);
        }
        let text = self.text_of(&line);
        self.align(&mut line)?;
        let needed: Vec<&str> = (0..NEEDED.len()).map(|place| self.cell(&line, place)).collect();
        let numbers = needed.iter().filter(|cell| is_number(cell)).count();
        let is_attempt = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit() || c == '#');
        let is_total = |cell: &str| TOTALS.contains(&cell.to_lowercase().trim_end_matches(':'));

        if line.is_comment() && line.count_numbers() >= 2 {
            self.sheet.remarks.add(line.number, "left out, for starting with #");
        } else if line.is_comment() {
            self.gap = Gap::Comment;
        } else if !is_number(needed[R]) && line.filled().any(is_total) {
            self.gap = self.gap.max(Gap::Blank);
        } else if numbers > 0 || needed.iter().filter(|cell| is_attempt(cell)).count() > 1 {
            self.read_counts(&line)?;
        } else if needed.iter().all(|cell| !cell.is_empty()) && !self.sheet.rows.is_empty() {
            bad_data!(
                "line {}: {} is neither counts nor a header with the columns r, failures and \
                 trials; if it is a note, start it with #",
                line.number,
                quoted(&text)
            );
        } else {
            self.above.push((line.number, text));
        }
        Ok(())
    }

    fn is_header(&self, line: &Line) -> bool {
        // A comment that only speaks of the columns has other words too.
        let is_prose = line.is_comment() && line.columns(self.delimiter).len() != self.header.len();
        !is_prose && line.lacks(self.delimiter).is_empty()
    }

    fn read_header(&mut self, line: &Line) -> Result<()> {
        self.header.clear();
        self.gap = self.gap.max(Gap::Blank);
        for (position, mut column) in (1..).zip(line.columns(self.delimiter)) {
            let is_named = !column.title.is_empty();
            let repeats = |place| self.header.iter().any(|heading| heading.place == place);
            let is_second = self.sheet.column(&column.name).is_some_and(repeats);
            if is_second && !matches!(column.role, Role::Note | Role::Ignored | Role::Unknown) {
                bad_data!(
                    "line {}: two columns mean {}; put the curves one below the other, with a \
                     column named label",
                    line.number,
                    column.name
                );
            }
            if is_second || column.name.is_empty() {
                column.name = format!("column {position}");
            }
            self.header
                .push(Heading { place: self.sheet.place_of(column, line.number)?, is_named });
        }
        Ok(())
    }

    /// Puts the cells of a table that is laid out with tabs or spaces under their headings.
    fn align(&self, line: &mut Line) -> Result<()> {
        if !b"\t ".contains(&self.delimiter) || !self.header[0].is_named {
            return Ok(());
        }
        // R's write.table gives each row a quoted name, for which the header has no cell.
        if line.starts_with_quote && line.filled().count() == self.header.len() + 1 {
            line.cells.remove(0);
        }
        // Several tabs in a row are padding if every heading then has exactly one cell.
        if line.filled().count() == self.header.iter().filter(|heading| heading.is_named).count() {
            let mut filled = line.cells.iter().filter(|cell| !cell.is_empty());
            let next = |heading: &Heading| if heading.is_named { filled.next() } else { None };
            let cells = self.header.iter().map(next).map(|cell| cell.cloned().unwrap_or_default());
            let aligned = Line { cells: cells.collect(), ..*line };
            let needed = || 0..NEEDED.len();
            if needed().all(|place| is_number(self.cell(line, place)))
                && needed().any(|place| self.cell(line, place) != self.cell(&aligned, place))
            {
                bad_data!(
                    "line {}: the cells do not line up with the header; name every column, and \
                     put one tab between cells",
                    line.number
                );
            }
            *line = aligned;
        }
        Ok(())
    }

    fn cell<'a>(&self, line: &'a Line, place: usize) -> &'a str {
        let position = self.header.iter().position(|heading| heading.place == place);
        position.and_then(|position| line.cells.get(position)).map_or("", String::as_str)
    }

    fn text_of(&self, line: &Line) -> String {
        line.filled().collect::<Vec<_>>().join(if self.delimiter == b' ' { " " } else { ", " })
    }

    fn read_counts(&mut self, line: &Line) -> Result<()> {
        self.check_width(line)?;
        self.start_block();
        let (block, gap) = (self.sheet.titles.len() - 1, std::mem::take(&mut self.gap));
        let mut row = Row { line: line.number, block, gap, cells: Vec::new() };
        for (position, heading) in self.header.iter().enumerate() {
            row.set(heading.place, line.cells.get(position).map_or("", String::as_str));
        }
        self.sheet.push(row)
    }

    /// A cell too many or too few moves the counts into the wrong columns.
    fn check_width(&mut self, line: &Line) -> Result<()> {
        let is_optional = |heading: &Heading| {
            !heading.is_named || self.sheet.columns[heading.place].role == Role::Note
        };
        let required = self.header.iter().rposition(|heading| !is_optional(heading));
        let required = required.map_or(0, |last| last + 1);
        let first_spare = line.cells.get(required).map_or("", String::as_str);
        let splits_numbers = b", ".contains(&self.delimiter);
        let spills = splits_numbers
            && first_spare.len() >= 3
            && first_spare.bytes().all(|byte| byte.is_ascii_digit());
        let ends_in_note = splits_numbers && required < self.header.len();
        if spills
            || !ends_in_note
                && line.cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty())
        {
            bad_data!(
                "line {}: more cells than the header has for numbers; name every column, and put \
                 quotes round a cell that holds the delimiter",
                line.number
            );
        }
        if line.cells.len() < required {
            if self.delimiter == b' ' && line.cells.len() >= NEEDED.len() {
                bad_data!(
                    "line {}: fewer cells than the header has; write - for an empty one",
                    line.number
                );
            }
            let cause = "fewer cells than the header has, so the last ones are taken as empty";
            self.sheet.remarks.add(line.number, cause);
        }
        Ok(())
    }

    /// The text since the last row of counts is the title of the rows that follow.
    fn start_block(&mut self) {
        if self.above.is_empty() {
            return;
        }
        let mut title = String::new();
        for (line, text) in self.above.drain(..) {
            title = join_titles(&title, &text);
            let cause = "taken as the title of the curve below; if it is a note, start it with #";
            self.sheet.remarks.add(line, cause);
        }
        self.sheet.titles.push(title);
    }
}

fn join_titles(above: &str, below: &str) -> String {
    /// Titles become labels, and a file of nothing but text must not make one without bound.
    const LONGEST: usize = 200;
    let joined = if above.is_empty() { below.to_owned() } else { format!("{above}, {below}") };
    joined.chars().skip(joined.chars().count().saturating_sub(LONGEST)).collect()
}
