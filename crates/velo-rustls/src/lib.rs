//! BIKE key exchange for rustls, with the TLS 1.3 groups of oqs-provider 0.9 and later, and two of
//! Velo's own that add ML-KEM.
//!
//! Each handshake makes a fresh key and uses it once. BIKE is not a NIST standard, version 5.1
//! claims only IND-CPA security, and this crate has not been audited.
//!
//! Keep your [`CryptoProvider`], and add the groups to it. A server calls [`with_bike`]. A client
//! calls [`for_client`], and names the group for which it sends a key in its first message:
//!
//! ```
//! use velo_rustls::Group;
//!
//! # #[allow(deprecated)]
//! let ring = rustls::crypto::ring::default_provider();
//! let provider = velo_rustls::for_client(ring, Group::P384BikeL3)?;
//! assert_eq!(provider.kx_groups[0].name(), Group::P384BikeL3.named_group());
//! provider.install_default().expect("no other provider is installed");
//! # Ok::<(), velo_rustls::Error>(())
//! ```
//!
//! oqs-provider's hybrids take their curves from that provider. Two features supply curves that most lack:
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `p521` | on | P-521 from RustCrypto, for [`Group::P521BikeL5`] |
//! | `x448` | off | X448 from a RustCrypto pre-release, for [`Group::X448BikeL3`] |

#![forbid(unsafe_code)]

mod bike;
mod curves;
mod error;
mod group;
mod hedge;
mod hybrid;
mod selector;

use rustls::NamedGroup;
use rustls::crypto::CryptoProvider;

pub use error::Error;
pub use group::Group;
pub use selector::BikeAndClassical;

/// A rustls server picks these before any group that it has no name for, whatever order either
/// side gives. Left in, they would turn a post-quantum handshake into a classical one.
const OUTRANK_BIKE: [NamedGroup; 3] =
    [NamedGroup::secp384r1, NamedGroup::secp521r1, NamedGroup::X448];

/// A server's provider, which prefers BIKE and still accepts clients that lack it.
///
/// The groups become: each hybrid whose curve is at hand, then the provider's own, then plain
/// BIKE. The provider's secp384r1, secp521r1 and X448 are removed, since a rustls server would
/// choose them over BIKE. Its ML-KEM groups stay, and a rustls server chooses those first.
///
/// It works in a client too, but [`for_client`] reaches more servers.
#[must_use]
pub fn with_bike(provider: CryptoProvider) -> CryptoProvider {
    let mut provider = with_every_group(provider);
    provider.kx_groups.retain(|group| !OUTRANK_BIKE.contains(&group.name()));
    provider
}

/// A client's provider, which sends a key share for `first` and still reaches servers that lack it.
///
/// The groups become: `first`, the other hybrids whose curves are at hand, all of the provider's
/// own, then plain BIKE. secp384r1 stays, since TLS 1.2 needs it for a P-384 certificate.
///
/// Leave the client's `kx_selector` as it is. No classical share is then sent, so a server that
/// lacks `first` asks for another group, and can choose BIKE.
///
/// # Errors
/// If neither the provider nor this crate's features have the curve of `first`.
pub fn for_client(provider: CryptoProvider, first: Group) -> Result<CryptoProvider, Error> {
    let first = first.kx_group(&provider)?;
    let mut provider = with_every_group(provider);
    provider.kx_groups.retain(|group| group.name() != first.name());
    provider.kx_groups.insert(0, first);
    Ok(provider)
}

/// Plain BIKE goes last, since only a hybrid is sure to be as strong as a curve.
fn with_every_group(mut provider: CryptoProvider) -> CryptoProvider {
    let at_hand = |hybrid| {
        let groups = Group::ALL.iter().filter(|group| group.is_hybrid() == hybrid);
        groups.filter_map(|group| group.kx_group(&provider).ok()).collect::<Vec<_>>()
    };
    let (hybrids, plain) = (at_hand(true), at_hand(false));
    provider.kx_groups.retain(|own| Group::from_named_group(own.name()).is_none());
    provider.kx_groups.splice(..0, hybrids);
    provider.kx_groups.extend(plain);
    provider
}

/// Allows only `groups`, in that order of preference. A peer with none of them is refused.
///
/// # Errors
/// If neither the provider nor this crate's features have the curve of a hybrid.
pub fn with_only(provider: CryptoProvider, groups: &[Group]) -> Result<CryptoProvider, Error> {
    let kx_groups =
        groups.iter().map(|group| group.kx_group(&provider)).collect::<Result<_, _>>()?;
    Ok(CryptoProvider { kx_groups, ..provider })
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tls.md")]
struct Manual;
