//! `velo schemes` and `velo backends`.

use serde_json::json;
use velo_kem::Backend;
use velo_schemes::{Scheme, layout_name};

use super::CAUTION;
use crate::args::Report;
use crate::error::Result;
use crate::output;

pub fn schemes(report: Report) -> Result {
    let all = Scheme::all();
    if report.json {
        return output::print_json(&all.map(|scheme| scheme.record()).collect());
    }
    let header = [
        "scheme",
        "specification",
        "level",
        "claim",
        "constant time",
        "r",
        "d",
        "t",
        "public key",
        "ciphertext",
        "secret key",
        "decoder",
    ];
    let rows: Vec<_> = [header.map(String::from)].into_iter().chain(all.map(scheme_row)).collect();
    let (table, default) = (output::table(&rows), Scheme::default());
    output::print(format!(
        "{table}\nSizes are in bytes. The default is {default}. All but BIKE v5.1, v5.2 and the hybrids are for study and compatibility.\n\
         Nothing in a public key tells v5.2 from v5.1, so the sender needs --scheme.\n\n{CAUTION}\n"
    ))
}

fn scheme_row(scheme: Scheme) -> [String; 12] {
    let (claims, dimensions) = (scheme.claims(), scheme.dimensions());
    let secret_key: Vec<_> = scheme
        .layouts()
        .map(|(layout, length)| format!("{length} {}", layout_name(layout)))
        .collect();
    [
        scheme.to_string(),
        claims.specification.into(),
        scheme.level().to_string(),
        claims.security.into(),
        if claims.constant_time { "yes" } else { "no" }.into(),
        dimensions.r.to_string(),
        dimensions.d.to_string(),
        dimensions.t.to_string(),
        dimensions.public_key.to_string(),
        dimensions.ciphertext.to_string(),
        secret_key.join(", "),
        scheme.decoder().into(),
    ]
}

pub fn backends(report: Report) -> Result {
    let all = Backend::names()
        .map(|name| (name, Backend::from_name(name).is_ok(), name == Backend::selected().name()));
    if report.json {
        let record = |(name, available, selected)| json!({ "name": name, "available": available, "selected": selected });
        return output::print_json(&all.map(record).collect());
    }
    let row = |(name, available, selected)| {
        let state = match (available, selected) {
            (_, true) => "selected",
            (true, _) => "available",
            _ => "not on this CPU",
        };
        [name, state].map(String::from)
    };
    output::print(output::table(&all.map(row).collect::<Vec<_>>()))
}
