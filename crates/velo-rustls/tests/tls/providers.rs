//! Names, and building providers.

use rustls::NamedGroup;
use rustls::crypto::CryptoProvider;
use rustls::crypto::ring::kx_group;
use velo_rustls::{Group, for_client, with_bike, with_only};

use crate::loopback::default_provider;

fn names(provider: &CryptoProvider) -> String {
    format!("{:?}", provider.kx_groups)
}

#[test]
fn hybrids_come_first_and_plain_groups_last() {
    let provider = with_bike(default_provider());
    let expected = "[x25519_bikel1, p256_bikel1, p384_bikel3, x448_bikel3, p521_bikel5, \
                    mlkem768-x25519-bike-l1, mlkem768-x25519-bike-l3, \
                    X25519, secp256r1, bikel1, bikel3, bikel5]";
    assert_eq!(names(&provider), expected);
    assert_eq!(names(&with_bike(provider)), expected);
}

#[test]
fn a_client_leads_with_its_choice_and_keeps_every_curve() {
    let provider = for_client(default_provider(), Group::BikeL3).unwrap();
    let expected = "[bikel3, x25519_bikel1, p256_bikel1, p384_bikel3, x448_bikel3, p521_bikel5, \
                    mlkem768-x25519-bike-l1, mlkem768-x25519-bike-l3, \
                    secp384r1, X25519, secp256r1, bikel1, bikel5]";
    assert_eq!(names(&provider), expected);
    assert_eq!(names(&for_client(provider, Group::BikeL3).unwrap()), expected);
}

#[test]
fn a_missing_curve_is_skipped_unless_its_hybrid_is_asked_for() {
    let narrow = CryptoProvider { kx_groups: vec![kx_group::SECP256R1], ..default_provider() };
    assert!(names(&with_bike(narrow.clone())).starts_with("[p256_bikel1, x448_bikel3,"));
    let error = with_only(narrow.clone(), &[Group::X25519BikeL1]).unwrap_err();
    assert_eq!(for_client(narrow, Group::X25519BikeL1).unwrap_err(), error);
    assert_eq!(error.to_string(), "x25519_bikel1 needs X25519, which the provider lacks");
}

#[test]
fn building_providers_again_makes_no_new_groups() {
    let make = || Group::P256BikeL1.kx_group(&default_provider()).unwrap();
    assert!(std::ptr::addr_eq(make(), make()));
}

#[test]
fn names_are_read_as_people_type_them() {
    for &group in Group::ALL {
        assert_eq!(group.to_string().parse(), Ok(group));
        assert_eq!(Group::from_named_group(group.named_group()), Some(group));
    }
    assert_eq!(" X25519-BIKE-L1\n".parse(), Ok(Group::X25519BikeL1));
    assert_eq!(Group::from_named_group(NamedGroup::X25519), None);
    let error = "bikel2".parse::<Group>().unwrap_err().to_string();
    assert!(error.starts_with("no BIKE group is named \"bikel2\", expected one of x25519_bikel1 "));
}
