//! Tables as people save them, and the plots made from them.

use velo_lab::{Curve, Curves, Error, Fit, Method, Plot, Rate};

fn read(bytes: impl AsRef<[u8]>) -> Result<Curves, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Curves::read(&[file.path()], &[])
}

fn expected(label: &str) -> Curve {
    Curve::new(
        label,
        [(9803, Rate::new(2355, 40_000).unwrap()), (9901, Rate::new(595, 120_000).unwrap())],
    )
    .unwrap()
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
        "# r, failures, trials\n# of BGF\nnote,trials,r,failures\n\"a, b\",\"120,000\",9901,595\n,4.00E+04,9803.0,\"2,355\"",
        "# r failures trials\n9803   2355  4e4\n 9901 595 120000\n",
        "| r | failures | trials |\n|---|---|---|\n| 9803 | 2355 | 40 000 |\n| 9901 | 595 | 120 000 |",
        "{\"r\":9803,\"failures\":2355,\"trials\":40000}\n{\"r\":9901,\"failures\":595,\"trials\":120000}\n",
    ] {
        assert_eq!(read(text).unwrap().curves, [expected("")], "{text}");
    }
}

#[test]
fn rows_of_different_decoders_are_never_pooled() {
    let read = read("decoder,t,iterations,r,failures,trials\nbg,134,3,9803,9,99\nbg,134,4,9803,1,99\nbg,134,4,9901,,99\nBG,134,4,9859,1,99").unwrap();
    assert_eq!(
        read.curves.iter().map(Curve::label).collect::<Vec<_>>(),
        ["bg, iterations = 3", "bg, iterations = 4"]
    );
    assert!(read.warnings[0].contains("line 4"));
}

#[test]
fn a_bad_table_is_refused_with_its_line() {
    for (text, cause) in [
        ("r,dfr\n9803,0.1", "columns r, failures and trials"),
        ("r,failures,trials\n\n9803,many,100", "line 3: failures is \"many\""),
        ("r,failures,trials\n9803,101,100", "line 2: 101 failures"),
        ("r,failures,trials\n9803,5,40,000", "line 2: more cells"),
        ("r;failures;trials\n9803;5;40.000", "may be 40 or 40000"),
        ("r,failures,trials,trials\n9803,5,40,50", "two columns"),
        ("r,failures,trials\n", "no row"),
        ("PK\u{3}\u{4}", "save the sheet as CSV"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn labels_stay_text_in_a_plot() {
    let curve = expected("<script>&\u{1}");
    let fit = Fit::new(&curve, Method::TwoPoint).unwrap();
    let svg = Plot::new().title("</svg>").curve(curve, Some(fit)).target(-128.0).to_svg().unwrap();
    assert!(svg.contains("&lt;script&gt;&amp; ; two-point fit") && svg.contains("2⁻¹²⁸"));
    assert_eq!(svg.matches("</svg>").count(), 1);
}

#[test]
fn a_single_point_with_no_failure_can_be_drawn() {
    let curve = Curve::new("", [(12323, Rate::new(0, 1000).unwrap())]).unwrap();
    let png = Plot::new().curve(curve, None).to_png().unwrap();
    assert_eq!(png[1..4], *b"PNG");
    assert!(Plot::new().to_svg().is_err());
}
