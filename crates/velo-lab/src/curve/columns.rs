//! What the name of a table's column means.

/// The places of the three needed columns in every [`Sheet`](super::sheet::Sheet).
pub(super) const R: usize = 0;
pub(super) const FAILURES: usize = 1;
pub(super) const TRIALS: usize = 2;
pub(super) const NEEDED: [&str; 3] = ["r", "failures", "trials"];

/// Other names of the columns that the reader looks for.
const SYNONYMS: [(&str, &str); 5] = [
    ("r", "r blocksize blocksizer rblocksize blocklength blocklengthr"),
    ("failures", "failures failure fails failed"),
    ("trials", "trials trial tests samples"),
    ("iterations", "iterations iteration iter iters maxiter maxiters maxiterations iterationlimit"),
    ("seed", "seed randomseed rngseed"),
];
/// These may stand round any of the synonyms. A unit that scales, such as "%", may not.
const PREFIXES: [&str; 10] =
    ["", "n", "nb", "no", "noof", "num", "numof", "numberof", "total", "decoding"];
const SUFFIXES: [&str; 4] = ["", "count", "bits", "inbits"];

/// A label gives these in this order.
const NAMES: &str = "label series decoder";
const SETTINGS: &str = "curve algorithm scheme variant iterations lookup level d w t threshold keys errors \
    noise graymargin maskedthreshold ttl errorsperkey schedule function keydigest source";
const COUNTING: &str = "seed ranges stoppedatfailures failureswithin density log2density \
    log2keydensity log2errordensity";
const NOTES: &str = "note notes comment comments remark remarks";
const IGNORED: &str = "dfr dfr% log2dfr log10dfr rate failurerate successes ci cilow cihigh \
    confidence seconds time date index id nr no unnamed0 thresholdline firstfailures \
    iterationhistogram failuresperkey errorweighthistograms thresholdrule foundfailure \
    converged decodes reasons lowerlimit replicas spread acceptance ancestors main floor rival bands \
    strata rungs savedfailures pooled diagnostics";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// r, failures or trials.
    Needed,
    /// Tells curves apart, and is always in their labels.
    Name,
    /// Tells curves apart, and is in their labels if it varies.
    Setting,
    /// Says which trials a row counts, and how.
    Counting,
    /// Free text.
    Note,
    /// Follows from the counts, or has no bearing on them.
    Ignored,
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    /// As the table spells it.
    pub title: String,
    /// In lower case and without punctuation. Synonyms have the same name.
    pub name: String,
    pub role: Role,
}

impl Column {
    pub fn new(title: &str) -> Self {
        let mut name = title.to_lowercase();
        name.retain(|c| c.is_alphanumeric() || c == '%');
        let stems = PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
        let synonym = stems
            .flat_map(|stem| SUFFIXES.iter().filter_map(|suffix| stem.strip_suffix(suffix)))
            .find_map(|stem| SYNONYMS.iter().find(|(_, others)| lists(others, stem)))
            // "Nr" and "Nr." number the rows.
            .filter(|_| name != "nr");
        let name = synonym.map_or(name, |&(name, _)| name.to_owned());
        let roles = [
            (NAMES, Role::Name),
            (SETTINGS, Role::Setting),
            (COUNTING, Role::Counting),
            (NOTES, Role::Note),
            (IGNORED, Role::Ignored),
        ];
        let role = match roles.iter().find(|(names, _)| lists(names, &name)) {
            Some(&(_, role)) => role,
            None if NEEDED.contains(&name.as_str()) => Role::Needed,
            None => Role::Unknown,
        };
        Self { title: title.to_owned(), name, role }
    }

    pub fn tells_curves_apart(&self) -> bool {
        matches!(self.role, Role::Name | Role::Setting)
    }
}

/// The names of the columns that tell curves apart, in the order of a label.
pub(super) fn telling_names() -> impl Iterator<Item = &'static str> {
    NAMES.split(' ').chain(SETTINGS.split(' '))
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
