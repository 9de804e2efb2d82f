//! `velo dfr reproduce`.

use velo_lab::Results;

use super::Folder;

fn report(folder: &Folder) -> String {
    String::from_utf8(folder.read("papers/report.md")).unwrap()
}

fn results(folder: &Folder) -> Results {
    Results::read(folder.0.path().join("papers/results.json")).unwrap()
}

/// The cells of the first row that starts like this.
fn row<'a>(page: &'a str, start: &str) -> Vec<&'a str> {
    let line = page.lines().find(|line| line.starts_with(start));
    line.unwrap_or_else(|| panic!("no row {start}")).split('|').skip(1).map(str::trim).collect()
}

#[test]
fn a_report_of_the_user_s_is_left_alone() {
    let folder = Folder::new();
    folder.write("report.md", "my notes");
    folder.assert_refused("dfr reproduce --trials 1 --out .", 1, "did not write");
    assert_eq!(folder.read("report.md"), b"my notes");
}

#[test]
fn the_report_has_every_row_of_the_papers_and_every_plot_that_it_shows() {
    let folder = Folder::new();
    folder.text("dfr reproduce --trials 8 --out papers");
    let report = report(&folder);
    let plots: Vec<&str> =
        report.lines().filter_map(|line| line.split_once("](")?.1.strip_suffix(".svg)")).collect();
    assert_eq!(plots.len(), 18);
    for stem in plots {
        assert!(folder.read(&format!("papers/{stem}.svg")).starts_with(b"<svg"), "{stem}");
        assert!(folder.read(&format!("papers/{stem}.png")).starts_with(b"\x89PNG"), "{stem}");
    }
    assert!(report.contains("| 10459 | - / -9.20 |") && report.contains("/ -223 |"));
    assert!(results(&folder).records().iter().all(|it| velo_lab::is_admissible(it.point().r())));

    let Some(published) = velo_vectors::table("dfr/paper-block-sizes.tsv") else { return };
    assert_eq!(report.matches(" iterations | ").count(), published.len() + 12);
    for line in published {
        let table = match line.text("paper") {
            "Shades" => "`shades`".into(),
            _ => format!("`bike{}-l{}`", &line.text("scheme")[5..], line.text("level")),
        };
        let decoder = line.text("decoder").to_uppercase().replace("BACKFLIP-PLUS", "Backflip+");
        let start =
            format!("| {decoder}, {} iterations | {} |", line.text("iterations"), line.text("fit"));
        let cells = row(report.split_once(&table).unwrap().1, &start);
        for (cell, column) in cells[2..].iter().zip(["r_for_2^-23", "r_for_2^-64", "r_for_2^-128"])
        {
            assert_eq!(*cell, format!("- / {}", line.text(column).replace('-', "none")), "{start}");
        }
    }
}

#[test]
fn one_table_runs_alone_and_a_later_one_joins_it() {
    let folder = Folder::new();
    folder.text("dfr reproduce --table checks --trials 2000 --out papers");
    let first = report(&folder);
    assert_eq!((results(&folder).records().len(), first.matches("\n## ").count()), (11, 1));
    let (ours, theirs) = row(&first, "| 10267 |")[1].split_once(" / ").unwrap();
    let ours: f64 = ours.strip_prefix('~').unwrap().parse().unwrap();
    assert!((-9.0..-4.0).contains(&ours) && theirs == "-7.26", "{ours}");

    let rare =
        "dfr reproduce --table recommended --rare-decodes 1000 --rare-replicas 8 --out papers";
    folder.text(rare);
    let (second, saved) = (report(&folder), results(&folder));
    assert_eq!(row(&second, "| 10267 |"), row(&first, "| 10267 |"));
    for (record, paper) in saved.rare_records().iter().zip(["2^-64", "2^-128"]) {
        let cells = row(&second, &format!("| BG, 3 iterations | {} |", record.point().r()));
        assert_eq!([cells[2], cells[3], cells[5]], ["CT, recommended", paper, "No"]);
    }
    let sizes: Vec<u32> = saved.rare_records().iter().map(|record| record.point().r()).collect();
    assert_eq!(sizes, [11261, 12757]);

    for again in [rare, "dfr reproduce --report-only --out papers"] {
        std::fs::remove_file(folder.0.path().join("papers/report.md")).unwrap();
        folder.text(again);
        assert_eq!(report(&folder), second);
    }
    folder.assert_refused("dfr reproduce --report-only --seed 1 --out papers", 2, "with seed 1");
}

#[test]
fn a_table_without_its_kind_of_budget_is_refused_before_any_work() {
    let folder = Folder::new();
    for (options, status, cause) in [
        ("", 2, "--trials"),
        ("--table 9 --trials 1", 2, "expected recommended, shades"),
        ("--table recommended --trials 1", 2, "needs a rare-event budget"),
        ("--table bike3-l3 --rare-decodes 1", 2, "needs a number of trials"),
        ("--trials 1 --rare-decodes 1 --rare-replicas 1", 2, "replicas"),
        ("--report-only", 1, "results.json"),
    ] {
        folder.assert_refused(&format!("dfr reproduce --out papers {options}"), status, cause);
    }
    assert!(!folder.0.path().join("papers").exists());
}
