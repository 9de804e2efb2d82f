//! Tables as people save them, and the plots made from them.

use velo_lab::{
    Curve, Curves, Decoder, Error, Fit, Method, Plot, Rate, Results, Run, Settings, is_admissible,
};

fn read_at(bytes: impl AsRef<[u8]>, iterations: &[u32]) -> Result<Curves, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Curves::read(&[file.path()], iterations)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Curves, Error> {
    read_at(bytes, &[])
}

fn expected(label: &str) -> Curve {
    Curve::new(
        label,
        [(9803, Rate::new(2355, 40_000).unwrap()), (9901, Rate::new(595, 120_000).unwrap())],
    )
    .unwrap()
}

/// Each curve as `label: r failures/trials ...`.
fn summary(read: &Curves) -> Vec<String> {
    let point = |&(r, rate): &(u32, Rate)| format!(" {r} {}/{}", rate.failures(), rate.trials());
    let curve = |one: &Curve| {
        format!("{}:{}", one.label(), String::from_iter(one.points().iter().map(point)))
    };
    read.curves.iter().map(curve).collect()
}

/// There must be one warning for each of the texts, in order, and no other.
#[track_caller]
fn assert_read(text: &str, curves: &[&str], warnings: &[&str]) {
    let read = read(text).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!(summary(&read), curves, "{text}");
    let is_each_given = read.warnings.iter().zip(warnings).all(|(got, part)| got.contains(part));
    assert!(is_each_given && read.warnings.len() == warnings.len(), "{text}\n{:#?}", read.warnings);
}

#[test]
fn every_spelling_of_a_table_gives_the_same_curve() {
    let clean = "r,failures,trials\n9803,2355,40000\n9901,595,120000\n";
    let utf16: Vec<u8> = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf16).unwrap().curves, [expected("")]);
    for text in [
        clean,
        &format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        &clean.replace('\n', "\r"),
        "sep=;\nFailures by r, in trials;;\n\n R ; Failures ;TRIALS\n9.803;2.355;40.000\n;;\n9.901;595;120.000\nTotal;2950;160000",
        "r;failures;trials;dfr\n9803;2355;40.000;0,059\n9901;595;120.000;0,005",
        "# r, failures, trials\n# of BGF\nnote,trials,r,failures\n\"a, b\",\"120,000\",9901,595\n,4.00E+04,9803.0,\"2,355\"",
        "# r failures trials\n9803   2355  4e4\n 9901 595 120000\n",
        "r failures trials note\n9803 2355 40000 ran on two days\n9901 595 120000\n",
        "```\n| r | failures | trials |\n|---|---|---|\n| 9803 | 2355 | 40 000 |\n| 9901 | 595 | 120 000 |\n```",
        "Block size (r),Number of failures,No. of trials\n9803,2355,40k\n9901,595,0.12M",
        "Nr.,r (bits),n_fails,Trial count,id\n1,9803,2355,40000,a\n2,9901,595,120000,b",
        ",r,failures,trials\n0,9803,2355,40000\n1,9901,595,120000",
        "\"r\" \"failures\" \"trials\"\n\"1\" 9803 2355 40000\n\"2\" 9901 595 1.2e+05\n",
        "r\t\tfailures\ttrials\n9803\t2355\t\t40000\n9901\t595\t\t120000\n",
        "r,failures,trials,note\n9803,2355,40000,\"two\nlines\"\n9901,595,120000,a 5\" disk",
        "r,failures,trials,seconds\n9803,2355,40000,1\n\u{feff}r,seconds,trials,failures\n9901,7,120000,595",
        "# of BGF\n{\"r\":9803,\"failures\":2355,\"trials\":40000}\n{\"r\":9901,\"failures\":595,\"trials\":1.2e5}\n",
    ] {
        assert_read(text, &[": 9803 2355/40000 9901 595/120000"], &[]);
    }
}

#[test]
fn separate_curves_are_never_pooled() {
    let both = ["A: 11 8/99 13 4/99", "B: 17 2/99 19 1/99"];
    let by_column = |name: &str, [a, b, c, d]: [&str; 4]| {
        format!("{name},r,failures,trials\n{a},11,8,99\n{b},13,4,99\n{c},17,2,99\n{d},19,1,99")
    };
    assert_read(&by_column("algorithm", ["A", "a", "B", "B"]), &both, &[]);
    let unknown = "line 4: the column \"flavour\" changes here, and is taken to tell curves apart";
    assert_read(&by_column("flavour", ["A", "A", "B", "B"]), &both, &[unknown]);
    assert_read(&by_column("", ["A", "A", "B", "B"]), &both, &["line 4: column 1 changes"]);
    let merged = "lines 3, 5: \"decoder\" is empty, and is taken from the row above";
    assert_read(&by_column("decoder", ["A", "", "B", ""]), &both, &[merged]);
    assert_read(&by_column("flavour", ["A", "", "B", ""]), &both, &["lines 3, 5", unknown]);
    let numbered = ["delta = 3: 11 8/99 13 4/99", "delta = 4: 17 2/99 19 1/99"];
    assert_read(&by_column("delta", ["3", "3.0", "4", "4"]), &numbered, &["\"delta\""]);
    let unfilled = ["A: 11 8/99 13 4/99", ": 17 2/99 19 1/99"];
    assert_read(
        &by_column("label", ["A", "A", "", ""]),
        &unfilled,
        &["line 4: \"label\" is empty"],
    );

    let settings = "t,iterations,decoder,r,failures,trials\n18,3,bg,11,8,99\n20,4,bg,11,1,99";
    let labelled = ["bg, iterations = 3, t = 18: 11 8/99", "bg, iterations = 4, t = 20: 11 1/99"];
    assert_read(settings, &labelled, &[]);

    let header = "r,failures,trials\n";
    let (first, second) = ("11,8,99\n13,4,99\n", "17,2,99\n19,1,99\n");
    assert_read(
        &format!("A\n{header}{first}\nB,,\n{header}{second}"),
        &both,
        &["line 6: taken as the title"],
    );
    assert_read(
        &format!("{header}A\n{first}B\n{second}"),
        &both,
        &["lines 2, 5: taken as the title"],
    );

    let one = [": 11 8/99 13 4/99 17 2/99 19 1/99"];
    assert_read(&by_column("note", ["A", "A", "B", "B"]), &one, &["line 4: the column \"note\""]);
    assert_read(
        &by_column("host", ["A", "B", "C", "C"]),
        &one,
        &["\"host\" changes here, and is ignored"],
    );
    assert_read(&format!("{header}{first}# B\n{second}"), &one, &["line 5: continues the curve"]);
    assert_read(&format!("{header}{second}\n{first}"), &one, &["line 5: continues the curve"]);
}

#[test]
fn every_row_that_is_left_out_or_added_is_named() {
    for (row, warning) in [
        ("17,,99", "line 3: left out, for having no number under failures"),
        ("17,2,#DIV/0!", "line 3: left out, for having no number under trials"),
        ("17,0,0", "line 3: left out, for having no trials"),
        ("#N/A,2,99", "line 3: left out, for starting with #"),
        ("17;2;99", "line 3: left out, for having no counts"),
    ] {
        assert_read(&format!("r,failures,trials\n11,8,99\n{row}"), &[": 11 8/99"], &[warning]);
    }
    assert_read("17,2,99\nr,failures,trials\n11,8,99", &[": 11 8/99"], &["line 1: left out"]);
    assert_read("r,failures,trials,seconds\n11,8,99", &[": 11 8/99"], &["line 2: fewer cells"]);
    assert_read(
        "r,failures,trials\n11,8,99\n11,1,1\n11,0,5",
        &[": 11 9/105"],
        &["lines 3-4: added"],
    );
}

#[test]
fn a_bad_table_is_refused_with_its_line() {
    for (text, cause) in [
        ("r,dfr\n9803,0.1", "columns r, failures and trials"),
        ("r,failures (%),trials\n9803,5,100", "line 1: no column is named failures"),
        ("r,failures,trials (millions)\n9803,5,100", "line 1: no column is named trials"),
        ("r,failures,trials\n\n9803,many,100", "line 3: failures is \"many\""),
        ("r,failures,trials\n9803x,5x,100x", "line 2: r is \"9803x\""),
        ("r,failures,trials\n9803,5,100\n,6,100", "line 3: r is \"\""),
        ("r,failures,trials\n9803,101,100", "line 2: 101 failures"),
        ("r,failures,trials\n9803,5,40,000", "line 2: more cells"),
        ("r,failures,trials,note\n9803,5,40,000", "line 2: more cells"),
        ("r failures trials seconds\n9803 40 500", "line 2: fewer cells"),
        ("r\t\tfailures\ttrials\tnote\n9803\t1\t5\t100\t", "line 2: the cells do not line up"),
        ("r;failures;trials\n9803;5;40.000", "may be 40 or 40000"),
        (
            "r,failures,trials,dfr\n9803,2.355,40000,0.05",
            "line 2: failures is \"2.355\", which is not whole",
        ),
        ("r,failures,trials,trials\n9803,5,40,50", "two columns mean trials"),
        (
            "r,failures,trials\n11,8,99\nr,runs,errors\n13,4,99",
            "line 3: \"r, runs, errors\" is neither",
        ),
        ("r,failures,trials,note\n11,8,99,\"\n13,4,99,\n17,2,99,", "line 2: a quote opens"),
        ("label,r,failures,trials\nA,11,8,99\n\",13,4,99\n\",17,2,99", "line 3: a quote opens"),
        ("{\"r\":11,\"failures\":8,\"trials\":99}\n{\"r\":13,", "line 2, column 8"),
        ("warning: odd\n{\"r\":11,\"failures\":8,\"trials\":99}", "line 1, column 1"),
        ("[{\"r\":11,\"failures\":8,\"trials\":99}]", "line 1: a JSON array"),
        ("r,failures,trials\n11,8,", "line 2: left out, for having no number under trials"),
        ("r,failures,trials\n", "no row"),
        ("PK\u{3}\u{4}", "save the sheet as CSV"),
    ] {
        let error = read(text).expect_err(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let rows = |count| format!("r,failures,trials\n{}", "11,0,1\n".repeat(count));
    assert_eq!(summary(&read(rows(100_000)).unwrap()), [": 11 0/100000"]);
    let curves = String::from_iter((0..1001).map(|label| format!("11,0,1,{label}\n")));
    let points = String::from_iter((1..=10_001).map(|r| format!("{r},0,1\n")));
    let wide = format!("r,failures,trials{}\n{}", ",".repeat(900), "11,0,1\n".repeat(5000));
    for (text, limit) in [
        (rows(100_001), "100000 rows"),
        (rows(1) + &",".repeat(1000), "1000 columns"),
        (rows(1) + &"x".repeat(1 << 20) + "x", "1 MiB"),
        (rows(0) + &points, "10001 points"),
        (wide, "4000000 cells"),
        (format!("r,failures,trials,label\n{curves}"), "the limit is 1000"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(limit), "{error}");
    }
}

fn logged(seed: u64, failures: u64, trials: u64, more: &str) -> String {
    format!("{{\"r\":11,\"seed\":{seed},\"failures\":{failures},\"trials\":{trials}{more}}}\n")
}

#[test]
fn no_trial_of_a_seed_is_counted_twice() {
    let repeat = ["line 1: left out, for repeating trials"];
    assert_read(&(logged(0, 4, 50, "") + &logged(0, 9, 100, "")), &[": 11 9/100"], &repeat);
    assert_read(&(logged(1, 4, 50, "") + &logged(0, 9, 100, "")), &[": 11 13/150"], &[]);
    let second_shard = logged(0, 9, 100, ",\"ranges\":[[50,150]]");
    assert_read(&(logged(0, 4, 50, ",\"ranges\":[[0,50]]") + &second_shard), &[": 11 13/150"], &[]);
    assert_read(
        &(logged(0, 4, 50, ",\"ranges\":[[1,51]]") + &second_shard),
        &[": 11 9/100"],
        &repeat,
    );
}

#[test]
fn a_run_that_stopped_at_a_failure_loses_that_trial() {
    assert_read(&logged(0, 9, 100, ",\"stopped_at_failures\":true"), &[": 11 8/99"], &[]);
    assert_read(&logged(0, 9, 100, ",\"stopped_at_failures\":false"), &[": 11 9/100"], &[]);

    let point = Settings::new(421, 15, 18, Decoder::Bgf).point().unwrap();
    let record = Run::new(1000).until_failures(9).simulate(&point).unwrap();
    let mut results = Results::default();
    results.add(&record).unwrap();
    let unbiased = Rate::new(8, record.tally().trials() - 1).unwrap();
    assert_eq!(read(results.to_json()).unwrap().curves[0].points(), [(421, unbiased)]);
}

#[test]
fn an_iteration_limit_is_honoured_or_refused() {
    let table = "max_iter,r,failures,trials\n3.0,11,8,99\n5,11,2,99\n3,13,4,99\n?,13,1,99";
    let at_three = read_at(table, &[3, 3]).unwrap();
    assert_eq!(summary(&at_three), [": 11 8/99 13 4/99"]);
    assert!(at_three.warnings[0].contains("line 5: left out"));
    let log = logged(0, 2, 99, ",\"iterations\":3,\"failures_within\":[50,7,2]");
    let both = ["iterations = 2: 11 7/99", "iterations = 3: 11 2/99"];
    assert_eq!(summary(&read_at(&log, &[2, 3]).unwrap()), both);
    for (text, limit, cause) in [
        (table, 4, "no row gives the failures at 4 iterations"),
        (&log, 4, "no row gives the failures at 4 iterations"),
        ("r,failures,trials\n11,8,99", 3, "no column is named iterations"),
    ] {
        assert!(read_at(text, &[limit]).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_curve_keeps_the_density_of_its_class_and_the_warning_of_shared_keys() {
    let mut results = Results::default();
    let mut table = String::from("d,t,keys,errors_per_key,r,failures,trials\n");
    for r in [421, 467] {
        let mut settings = Settings::new(r, 15, 18, Decoder::Bgf);
        (settings.keys, settings.errors_per_key) = ("run:5".parse().unwrap(), 10);
        let record = Run::new(1000).simulate(&settings.point().unwrap()).unwrap();
        table += &format!("15,18,run:5,10,{r},{},1000\n", record.tally().failures());
        results.add(&record).unwrap();
    }
    let mut settings = results.records()[0].point().settings().clone();
    let mut density = |r| {
        settings.r = r;
        settings.point().unwrap().log2_key_density()
    };
    for text in [&results.to_json(), &table] {
        let fit = Fit::new(&read(text).unwrap().curves[0], Method::TwoPoint).unwrap();
        assert_eq!(fit.log2_density(907), Some(density(907)));
        let least = (421..).find(|&r| is_admissible(r) && density(r) + fit.log2_dfr(r) <= -40.0);
        assert!(fit.least_r_with_density(-40.0) == least && least < fit.least_r(-40.0));
        assert!(fit.warnings().iter().any(|warning| warning.contains("not independent")));
    }
    let without_code = "keys,r,failures,trials\nrun:5,11,8,99";
    assert_read(
        without_code,
        &["run:5: 11 8/99"],
        &["line 2: starts a curve of rates within a class"],
    );
}

#[test]
fn labels_stay_text_in_a_plot() {
    let curve = expected("<script>&\u{1}");
    let fit = Fit::new(&curve, Method::TwoPoint).unwrap();
    let svg = Plot::new().title("</svg>").curve(curve, Some(fit)).target(-128.0).to_svg().unwrap();
    assert!(
        ["&lt;script&gt;&amp; <", "two-point fit", "2⁻¹²⁸"].iter().all(|text| svg.contains(text))
    );
    assert_eq!(svg.matches("</svg>").count(), 1);
}

#[test]
fn a_single_point_with_no_failure_can_be_drawn() {
    let curve = Curve::new("", [(12323, Rate::new(0, 1000).unwrap())]).unwrap();
    let png = Plot::new().curve(curve, None).to_png().unwrap();
    assert_eq!(png[1..4], *b"PNG");
    assert!(Plot::new().to_svg().is_err());
}
