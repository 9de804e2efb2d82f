//! ML-KEM-768, X25519 and BIKE together. The shares and the secret are those of `velo-hybrid`.

use std::marker::PhantomData;

use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, ProtocolVersion};
use velo_hybrid::{BikeL1, BikeL3, Level, PublicKey, SecretKey};

use crate::Group;
use crate::error::invalid_share;

pub const HEDGE_L1: &dyn SupportedKxGroup =
    &Hedge::<BikeL1>(Group::MlKem768X25519BikeL1, PhantomData);
pub const HEDGE_L3: &dyn SupportedKxGroup =
    &Hedge::<BikeL3>(Group::MlKem768X25519BikeL3, PhantomData);

struct Hedge<L>(Group, PhantomData<L>);

impl<L> std::fmt::Debug for Hedge<L> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.name())
    }
}

impl<L: Level> SupportedKxGroup for Hedge<L> {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let key = SecretKey::<L>::generate().map_err(|_| Error::FailedToGetRandomBytes)?;
        Ok(Box::new(Offer { group: self.name(), key }))
    }

    fn start_and_complete(&self, client_share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let key = PublicKey::<L>::from_bytes(client_share).map_err(|_| invalid_share())?;
        let (pub_key, secret) = key.encapsulate().map_err(|_| Error::FailedToGetRandomBytes)?;
        Ok(CompletedKeyExchange { group: self.name(), pub_key, secret: secret.as_ref().into() })
    }

    fn name(&self) -> NamedGroup {
        self.0.named_group()
    }

    fn usable_for_version(&self, version: ProtocolVersion) -> bool {
        version == ProtocolVersion::TLSv1_3
    }
}

/// A client's key, while it waits for the server's share.
struct Offer<L: Level> {
    group: NamedGroup,
    key: SecretKey<L>,
}

impl<L: Level> ActiveKeyExchange for Offer<L> {
    fn complete(self: Box<Self>, server_share: &[u8]) -> Result<SharedSecret, Error> {
        Ok(self.key.decapsulate(server_share).map_err(|_| invalid_share())?.as_ref().into())
    }

    fn pub_key(&self) -> &[u8] {
        self.key.public_key().as_bytes()
    }

    fn group(&self) -> NamedGroup {
        self.group
    }
}
