//! What a process remembers between requests. Losing any of it is harmless.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::fetch::Fetched;
use super::lookup::{Bearer, Proof};
use super::rate_limit::Usage;
use super::{ActorId, CredentialId};

#[derive(Default)]
pub(crate) struct Memory {
    /// Each with the [`Self::epoch`] in which its read began.
    pub(super) bearers: Recent<Proof, (u64, Bearer), 4096>,
    epoch: AtomicU64,
    /// By URL, and by whether a stranger chose it: a failure under those rules must not count under ours.
    pub(super) documents: Recent<(String, bool), Fetched, 32>,
    // Apart, so that a flood of addresses cannot make the process forget what a credential has used.
    pub(super) usage_by_address: Recent<Option<IpAddr>, Usage, 16_384>,
    pub(super) usage_by_credential: Recent<(ActorId, Option<CredentialId>), Usage, 16_384>,
}

impl Memory {
    /// Makes a change of access count at once in this process. Others notice within seconds.
    pub(crate) fn forget_callers(&self) {
        self.epoch.fetch_add(1, Ordering::SeqCst);
    }

    /// Emptying the cache would not do: a read under way could put back what the change ended.
    pub(super) fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }
}

/// A map that keeps the `N` keys that were written last, and never more than twice as many.
pub(super) struct Recent<K, V, const N: usize>(Mutex<[HashMap<K, V>; 2]>);

impl<K, V, const N: usize> Default for Recent<K, V, N> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone, const N: usize> Recent<K, V, N> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.generations().iter().find_map(|generation| generation.get(key)).cloned()
    }

    /// Replaces a key's value in one step, and returns the new one.
    pub fn update(&self, key: K, change: impl FnOnce(Option<V>) -> V) -> V {
        let [young, old] = &mut *self.generations();
        let value = change(young.remove(&key).or_else(|| old.remove(&key)));
        if young.len() >= N {
            *old = std::mem::take(young);
        }
        young.insert(key, value.clone());
        value
    }

    fn generations(&self) -> MutexGuard<'_, [HashMap<K, V>; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_stays_bounded_and_keeps_the_latest_writes(keys in prop::collection::vec(0..40_u8, 0..200)) {
            let recent = Recent::<u8, usize, 8>::default();
            for (step, key) in keys.iter().enumerate() {
                recent.update(*key, |_| step);
                prop_assert!(recent.generations().iter().map(HashMap::len).sum::<usize>() <= 16);
            }
            for key in keys.iter().rev().take(8) {
                prop_assert_eq!(recent.get(key), keys.iter().rposition(|other| other == key));
            }
        }
    }
}
