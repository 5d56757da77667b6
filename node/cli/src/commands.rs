//! The commands.

/// Declares a set of commands, each with its own file, which has an `Args` with a `run`.
macro_rules! commands {
    ($($(#[$attribute:meta])* $variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        #[command(defer = true)]
        #[allow(clippy::large_enum_variant, reason = "a process holds one")]
        pub(crate) enum Command {
            $($(#[$attribute])* $variant($module::Args),)*
        }

        impl Command {
            pub(crate) fn run(self, shell: &mut $crate::shell::Shell) -> agents_api::Result<()> {
                match self {
                    $(Self::$variant(args) => args.run(shell),)*
                }
            }
        }
    };
}

mod actas;
mod approve;
mod backup;
mod check;
mod config;
mod conflicts;
mod connect;
mod console;
mod context;
mod delivery;
mod demo;
mod despawn;
mod disconnect;
mod doctor;
mod drop;
mod erase;
mod guard;
mod handoff;
mod hook;
mod init;
mod job;
mod knowledge;
mod launch;
mod log;
mod login;
mod mcp;
mod msg;
mod node;
mod nodes;
mod owner;
mod profile;
mod project;
mod providers;
mod record;
mod restore;
mod review;
mod search;
mod spawn;
mod sync;
mod task;
mod team;
mod vault;

use spawn::launch as run_peer;

commands! {
    /// Add, change and list tasks
    #[command(subcommand)]
    Task => task,
    /// Keep notes that your agents should have in mind
    #[command(subcommand)]
    Knowledge => knowledge,
    Search => search,
    Context => context,
    /// List and describe projects
    #[command(subcommand)]
    Project => project,
    Conflicts => conflicts,
    /// Send and read messages between agents and people
    #[command(subcommand)]
    Msg => msg,
    /// Join, list and manage teams
    #[command(subcommand)]
    Team => team,
    Actas => actas,
    Drop => drop,
    Delivery => delivery,
    Spawn => spawn,
    Despawn => despawn,
    #[command(hide = true)]
    RunPeer => run_peer,
    /// Run work on another machine, on your signature
    #[command(subcommand)]
    Job => job,
    Approve => approve,
    Review => review,
    Handoff => handoff,
    /// Keep secrets for the machines that you name
    #[command(subcommand)]
    Vault => vault,
    /// Set up and manage this machine
    #[command(subcommand)]
    Node => node,
    Nodes => nodes,
    /// Publish the config folder to your other machines
    #[command(subcommand)]
    Config => config,
    Init => init,
    /// List and add the accounts that agents run under
    #[command(subcommand)]
    Profile => profile,
    Launch => launch,
    Check => check,
    #[command(hide = true)]
    Guard => guard,
    Providers => providers,
    Login => login,
    Mcp => mcp,
    Connect => connect,
    Disconnect => disconnect,
    #[command(hide = true)]
    Hook => hook,
    Sync => sync,
    /// Manage the keys that approve
    #[command(subcommand)]
    Owner => owner,
    /// Read and check the log
    #[command(subcommand)]
    Log => log,
    Erase => erase,
    Backup => backup,
    Restore => restore,
    Console => console,
    Doctor => doctor,
    Demo => demo,
}
