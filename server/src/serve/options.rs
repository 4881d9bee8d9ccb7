//! The flags of `taskyard serve`.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use taskyard_core::settings::{self, Setting};

#[derive(Args)]
#[group(id = "serve")]
pub struct Options {
    /// The address to listen on
    #[arg(long, env = "TASKYARD_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8374")]
    listen: SocketAddr,
    /// A port to use in place of that address's own
    #[arg(long, env = "TASKYARD_WEB_PORT", value_name = "PORT")]
    web_port: Option<u16>,
    /// Where the database and the admin key live (default: `taskyard` in the user's data directory)
    #[arg(long, env = "TASKYARD_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The form of the log on standard error: text or json
    #[arg(long, env = "TASKYARD_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: super::logging::Format,
    #[command(flatten)]
    pub backups: crate::backup::Schedule,
    #[command(flatten)]
    pub settings: CoreFlags,
}

impl Options {
    pub fn address(&self) -> SocketAddr {
        SocketAddr::new(self.listen.ip(), self.web_port.unwrap_or(self.listen.port()))
    }
}

/// One flag for each of the core's settings, by the setting's name.
#[derive(Default)]
pub struct CoreFlags(pub HashMap<&'static str, String>);

impl Args for CoreFlags {
    fn augment_args(command: Command) -> Command {
        command.args(settings::all().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for CoreFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let given =
            |setting: &Setting| Some((setting.name, matches.get_one::<String>(setting.name)?.clone()));
        self.0.extend(settings::all().filter_map(given));
        Ok(())
    }
}

fn flag(setting: &Setting) -> Arg {
    let long = setting.name.trim_start_matches("TASKYARD_").to_lowercase().replace('_', "-");
    let flag = Arg::new(setting.name).long(long).env(setting.name).help(setting.help);
    let flag = flag.hide_env_values(setting.secret).value_name("VALUE");
    if setting.switch { flag.num_args(0..=1).default_missing_value("true").value_name("BOOL") } else { flag }
}
