//! A peer that spoils its key share gets an alert.

use std::fmt;

use rustls::crypto::{
    ActiveKeyExchange, CompletedKeyExchange, CryptoProvider, SharedSecret, SupportedKxGroup,
};
use rustls::{AlertDescription, Error, NamedGroup, PeerMisbehaved};
use velo_rustls::Group;

use crate::loopback::{connect, only};
use crate::wire::{HEDGES, curve_bytes};

/// Changes a share, given the length of the curve's part that starts it.
type Change = fn(&mut Vec<u8>, usize);

#[derive(Clone, Copy)]
struct Spoiler {
    group: Group,
    change: Change,
}

impl Spoiler {
    fn provider(self) -> CryptoProvider {
        CryptoProvider { kx_groups: vec![Box::leak(Box::new(self))], ..only(&[]) }
    }

    fn honest(&self) -> &'static dyn SupportedKxGroup {
        only(&[self.group]).kx_groups[0]
    }
}

impl fmt::Debug for Spoiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.group.fmt(f)
    }
}

impl SupportedKxGroup for Spoiler {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let honest = self.honest().start()?;
        let mut share = honest.pub_key().to_vec();
        (self.change)(&mut share, curve_bytes(self.group));
        Ok(Box::new(Spoiled { honest, share }))
    }

    fn start_and_complete(&self, share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let mut completed = self.honest().start_and_complete(share)?;
        (self.change)(&mut completed.pub_key, curve_bytes(self.group));
        Ok(completed)
    }

    fn name(&self) -> NamedGroup {
        self.group.named_group()
    }
}

struct Spoiled {
    honest: Box<dyn ActiveKeyExchange>,
    share: Vec<u8>,
}

impl ActiveKeyExchange for Spoiled {
    fn complete(self: Box<Self>, share: &[u8]) -> Result<SharedSecret, Error> {
        self.honest.complete(share)
    }

    fn pub_key(&self) -> &[u8] {
        &self.share
    }

    fn group(&self) -> NamedGroup {
        self.honest.group()
    }
}

/// Faults that either side's share can have.
fn faults(group: Group) -> Vec<(&'static str, Change)> {
    let mut faults: Vec<(_, Change)> = vec![
        ("one byte", |share, _| share.truncate(1)),
        ("a byte short", |share, _| share.truncate(share.len() - 1)),
        ("a byte long", |share, _| share.push(0)),
    ];
    if curve_bytes(group) > 0 {
        faults.push(("the curve alone", |share, bike| share.truncate(bike)));
        faults.push(("BIKE alone", |share, bike| drop(share.drain(..bike))));
        faults.push(("a zero point", |share, bike| share[..bike].fill(0)));
    }
    if group.name().starts_with('p') {
        faults.push(("a point off the curve", |share, bike| share[bike - 1] ^= 1));
        faults.push(("SEC 1's hybrid form", |share, bike| share[0] = 6 | share[bike - 1] & 1));
    }
    if group == Group::X448BikeL3 {
        faults.push(("p + 1, which has low order", |share, bike| {
            share[..bike / 2].fill(0);
            share[bike / 2..bike].fill(0xff);
        }));
    }
    faults
}

const REFUSED: Error = Error::PeerMisbehaved(PeerMisbehaved::InvalidKeyShare);
const ALERTED: Error = Error::AlertReceived(AlertDescription::IllegalParameter);

#[test]
fn a_server_refuses_a_malformed_share() {
    let of_keys: [(_, Change); 3] = [
        ("padding bits", |share, _| *share.last_mut().unwrap() |= 0xc0),
        ("even weight", |share, _| *share.last_mut().unwrap() ^= 1),
        ("weight one", |share, bike| {
            share[bike..].fill(0);
            *share.last_mut().unwrap() = 1;
        }),
    ];
    for &group in Group::ALL {
        for (fault, change) in faults(group).into_iter().chain(of_keys) {
            let views = connect(Spoiler { group, change }.provider(), only(&[group]));
            assert_eq!(views, [Err(ALERTED), Err(REFUSED)], "{group}: {fault}");
        }
    }
}

#[test]
fn a_server_checks_the_standard_parts_of_a_share_with_ml_kem() {
    let faults: [(_, Change); 2] = [
        ("a coefficient of 4095", |share, _| share[..2].fill(0xff)),
        ("a zero point", |share, _| share[1184..1216].fill(0)),
    ];
    for (group, _) in HEDGES {
        for (fault, change) in faults {
            let views = connect(Spoiler { group, change }.provider(), only(&[group]));
            assert_eq!(views, [Err(ALERTED), Err(REFUSED)], "{group}: {fault}");
        }
    }
}

#[test]
fn a_client_refuses_a_malformed_share() {
    for &group in Group::ALL {
        for (fault, change) in faults(group) {
            let views = connect(only(&[group]), Spoiler { group, change }.provider());
            assert_eq!(views, [Err(REFUSED), Err(ALERTED)], "{group}: {fault}");
        }
    }
}

/// rustls does not send an empty share, and refuses one before it reaches the group.
#[test]
fn an_empty_share_is_refused() {
    for group in only(Group::ALL).kx_groups {
        assert_eq!(group.start_and_complete(&[]).err(), Some(REFUSED));
        assert_eq!(group.start().unwrap().complete(&[]).err(), Some(REFUSED));
    }
}

/// Rejection is implicit, so the client learns only that its keys do not fit.
#[test]
fn an_altered_ciphertext_fails_at_the_first_encrypted_record() {
    for &group in Group::ALL {
        let spoiler = Spoiler { group, change: |share, bike| share[bike] ^= 1 };
        let [client, server] = connect(only(&[group]), spoiler.provider());
        assert_eq!(client, Err(Error::DecryptError), "{group}");
        assert!(server.is_err(), "{group}");
    }
}
