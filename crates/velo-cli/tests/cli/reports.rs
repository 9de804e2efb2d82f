//! The reports, whose JSON fields scripts rely on, and the help.

use serde_json::json;

use crate::Folder;

#[test]
fn reports_have_their_fields() {
    let folder = Folder::new();
    assert_eq!(
        folder.json("inspect secret.pem"),
        json!({"kind": "secret-key", "scheme": "bike-l1", "format": "pem", "layout": "compact",
               "oid": "1.3.6.1.4.1.22554.5.8.1", "bytes": 3114, "container": "pkcs8",
               "fingerprint": folder.json("inspect public.pem")["fingerprint"]})
    );
    assert!(folder.json("inspect seed.bin")["scheme"].is_null());
    let exchange = folder.json("exchange --scheme bike-l3 --backend portable");
    assert_eq!(exchange["backend"], "portable");
    assert_eq!(exchange["ciphertext_bytes"], 3115);
    assert_eq!(exchange["secrets_match"], true);
    assert_eq!(folder.json("schemes")[2]["secret_key_bytes"]["long"], 16494);
    assert_eq!(
        folder.json("--backend portable backends")[0],
        json!({"name": "portable", "available": true, "selected": true})
    );
    let bench = folder.json("bench --runs 3");
    assert_eq!([&bench[8]["scheme"], &bench[8]["operation"]], ["bike-l5", "decaps"]);
    assert!(bench[8]["median_us"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_back_end_that_the_cpu_lacks_is_refused() {
    let folder = Folder::new();
    for backend in folder.json("backends").as_array().unwrap() {
        let line = format!("exchange --backend {}", backend["name"].as_str().unwrap());
        if backend["available"] == true {
            assert!(folder.run(&line).contains("The secrets match."));
        } else {
            folder.refuses(&line, 1, "this CPU lacks");
        }
    }
}

#[test]
fn help_has_examples_and_the_limits_are_stated() {
    let folder = Folder::new();
    let completions = folder.run("completions bash");
    let names =
        "exchange keygen encaps decaps inspect convert schemes backends kat bench completions";
    for name in names.split(' ') {
        assert!(folder.run(&format!("{name} --help")).contains("Examples:"), "{name}");
        assert!(completions.contains(name));
    }
    for text in ["--help", "exchange", "schemes"].map(|line| folder.run(line)) {
        for limit in ["not a NIST standard", "IND-CPA", "not been audited"] {
            assert!(text.contains(limit), "{text}");
        }
    }
}
