//! Setting a home up: as a person's first machine, by invitation, or from the recovery code.
//!
//! All of it runs in the command's own process, since it needs the root. The identity file is written
//! last; until then a failure leaves the home as it was.

mod as_root;

use std::{fs::File, io::BufReader, path::Path};

use agents_api::{Failure, Hint, Home, Result, roster::Introduction};
use agents_crdt::machine;
use agents_log::{files, net::RelayTicket, trust};
use agents_shared::{Identity, LockedKey, PublicIdentity, SecretKey, SpaceId};

use self::as_root::AsRoot;
pub use self::as_root::reset;
use crate::{
    Applied, backup,
    config::{Config, Network},
    pairing::Ticket,
    stored::{Contacts, Membership, Stored},
};

/// A home that is being set up. Dropping it before it is finished takes back what was written.
pub struct Enrolment {
    home: Home,
    name: String,
    seed: SecretKey,
    /// The settings given on the command line, and those together with the file's.
    given: Network,
    network: Network,
    /// What to remove if this is not finished.
    made: Vec<std::path::PathBuf>,
    _lock: File,
}

impl Enrolment {
    /// Checks that `home` can become the node `name`, before anyone is asked for anything.
    pub fn check(home: &Home, name: &str) -> Result<()> {
        if let Some(membership) = Membership::load(home)? {
            let message = format!(
                "this machine is already enabled, as `{}`, in {}",
                membership.name,
                home.data.display()
            );
            let hint = "use `agents node start` or `agents node relay add TICKET`; for a second node, set AGENTS_HOME to another folder";
            return Err(Failure::new(message, hint));
        }
        if !machine::is_name(name) {
            return Err(Failure::new(
                format!("`{name}` cannot be a machine's name"),
                "use letters, digits, `-`, `_` and `.`, such as `laptop`",
            ));
        }
        Config::load(home).map(drop)
    }

    /// Takes the home.
    pub fn begin(home: Home, name: &str, given: Network) -> Result<Self> {
        let network = given.or(Config::load(&home)?.network);
        let made = vec![if home.data.exists() { home.lock() } else { home.data.clone() }];
        files::create_dir(&home.data).hint("set AGENTS_HOME to a folder that you can write")?;
        let lock = crate::lock(&home)?.ok_or_else(|| {
            Failure::new("another command is using this home", "wait for it to finish")
        })?;
        Self::check(&home, name)?;
        Ok(Self {
            home,
            name: name.to_owned(),
            seed: SecretKey::generate(&mut rand::rng()),
            given,
            network,
            made,
            _lock: lock,
        })
    }

    /// The new node's keys.
    pub fn node(&self) -> PublicIdentity {
        Identity::from_seed(&self.seed).public()
    }

    /// The network settings in force.
    pub fn network(&self) -> Network {
        self.network
    }

    /// Founds a space with this machine as its one member and approver.
    pub async fn found(
        mut self,
        root: &Identity,
        passphrase: &str,
        relay: Option<RelayTicket>,
    ) -> Result<()> {
        let (space, genesis) = trust::home_space(root);
        let owner = self.as_root(space, root)?;
        owner.insert(genesis)?;
        let approver =
            owner.add_machine(&Identity::from_seed(&self.seed), passphrase, Vec::new())?;
        if let Some(relay) = &relay {
            let hint = "nothing was set up; check the ticket, or leave --relay out and add it later with `agents node relay add`";
            owner
                .exchange(relay)
                .await
                .explain(format!("cannot use the relay {}", relay.url), hint)?;
        }
        self.finish(
            space,
            root.key(),
            Contacts { relays: Vec::from_iter(relay), ..Contacts::default() },
            Some(approver),
        )
    }

    /// Makes this machine a member that the inviter has admitted. Its daemon then fetches the log.
    pub fn join(mut self, ticket: &Ticket, introduction: Introduction) -> Result<()> {
        let contacts = Contacts {
            relays: introduction.relays,
            inviter: introduction.inviter,
            ..Contacts::default()
        };
        self.made.push(self.home.applied());
        Applied { pinned: ticket.config.clone(), ..Applied::default() }.save(&self.home)?;
        self.finish(ticket.space, ticket.owner, contacts, None)
    }

    /// Fetches the space from a relay, and resets its roster to this machine alone.
    pub async fn recover(
        mut self,
        root: &Identity,
        passphrase: &str,
        relay: RelayTicket,
    ) -> Result<()> {
        let (space, _) = trust::home_space(root);
        let owner = self.as_root(space, root)?;
        let hint = "check that this is the relay that your machines used, and that the recovery code is theirs";
        owner.exchange(&relay).await.explain(format!("cannot recover from {}", relay.url), hint)?;
        let approver = owner.reset_to(&Identity::from_seed(&self.seed), passphrase, &[])?;
        // If this fails, the daemon brings the reset along when it connects.
        let _ = owner.exchange(&relay).await;
        self.finish(
            space,
            root.key(),
            Contacts { relays: vec![relay], ..Contacts::default() },
            Some(approver),
        )
    }

    /// Reads a backup and adds this machine to its roster. It replaces a machine of the same name, and
    /// all others stay. Returns whether it did replace one.
    pub async fn restore(mut self, root: &Identity, passphrase: &str, file: &Path) -> Result<bool> {
        let mut reader = BufReader::new(fs_err::File::open(file).hint("check the file's name")?);
        let (space, _) = trust::home_space(root);
        let owner = self.as_root(space, root)?;
        let hint = "nothing was set up; check the file and the recovery code";
        let relays = backup::read(owner.space(), root, &mut reader)
            .explain(format!("cannot restore {}", file.display()), hint)?;
        // The backup may be old. What is signed here must build on all that a relay can still tell.
        for relay in &relays {
            let _ = owner.exchange(relay).await;
        }
        let namesakes = owner.machines_named(&self.name)?;
        let replaces = !namesakes.is_empty();
        let approver =
            owner.add_machine(&Identity::from_seed(&self.seed), passphrase, namesakes)?;
        self.finish(space, root.key(), Contacts { relays, ..Contacts::default() }, Some(approver))?;
        Ok(replaces)
    }

    fn as_root(&mut self, space: SpaceId, root: &Identity) -> Result<AsRoot> {
        let dir = self.home.space(&space);
        self.made
            .extend(dir.ancestors().take_while(|dir| !dir.exists()).last().map(Path::to_owned));
        AsRoot::open(&self.home, space, root, self.network)
    }

    fn finish(
        mut self,
        space: SpaceId,
        owner: trust::Person,
        contacts: Contacts,
        approver: Option<LockedKey>,
    ) -> Result<()> {
        self.made.extend([self.home.contacts(), self.home.approver()]);
        contacts.save(&self.home)?;
        approver.map(|approver| approver.save(&self.home)).transpose()?;
        self.given.save(&self.home)?;
        // The folder may have been there before, open to others.
        fs_err::set_permissions(
            &self.home.data,
            std::os::unix::fs::PermissionsExt::from_mode(0o700),
        )?;
        Membership { name: self.name.clone(), seed: self.seed.clone(), space, owner }
            .save(&self.home)?;
        self.made.clear();
        Ok(())
    }
}

impl Drop for Enrolment {
    fn drop(&mut self) {
        for path in &self.made {
            let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
        }
    }
}
