//! The everyday commands. Each is an operation of the catalog, whose schema gives its flags and help.

pub mod call;
mod flags;
mod menu;
mod render;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use serde_json::Value;
use taskyard_core::catalog::{self, Entry};

use self::menu::{GROUPS, Group, Item, SINGLES};
use crate::client::Connection;
use crate::terminal;

pub struct Everyday {
    pub json: bool,
    item: &'static Item,
    arguments: Value,
    connection: Connection,
}

impl Everyday {
    pub fn project_argument(&self) -> &'static str {
        if self.item.positional.contains(&"projectId") { "PROJECT" } else { "--project" }
    }

    pub async fn run(self) -> Result<()> {
        let mut answer = self.connection.client()?.call(self.item.tool, self.arguments).await?;
        if self.json {
            return terminal::print(format!("{answer:#}"));
        }
        let [cursor, ..] =
            ["nextCursor", "offset", "limit"].map(|paging| answer.as_object_mut()?.shift_remove(paging));
        terminal::print(render::for_people(&answer))?;
        if let Some(Value::String(cursor)) = cursor {
            eprintln!("There are more: raise --limit, or go on with --cursor {cursor}");
        }
        Ok(())
    }
}

impl Subcommand for Everyday {
    fn augment_subcommands(root: Command) -> Command {
        let groups = GROUPS.iter().map(|group| {
            let command = Command::new(group.name).about(group.about);
            // Deferred, so that a server does not build every schema to start.
            command.subcommand_required(true).arg_required_else_help(true).defer(|command| {
                let items = Group::named(command.get_name()).map(|group| group.items);
                command.subcommands(commands(items.unwrap_or_default()))
            })
        });
        root.subcommands(groups).subcommands(commands(SINGLES))
    }

    fn augment_subcommands_for_update(root: Command) -> Command {
        Self::augment_subcommands(root)
    }

    fn has_subcommand(name: &str) -> bool {
        Group::named(name).is_some() || SINGLES.iter().any(|item| item.name == name)
    }
}

impl FromArgMatches for Everyday {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (item, entry, matches) =
            chosen(matches).ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        Ok(Self {
            json: matches.get_flag("json"),
            item,
            arguments: flags::arguments(entry, matches),
            connection: Connection::from_arg_matches(matches)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

fn commands(items: &[Item]) -> impl Iterator<Item = Command> {
    items.iter().filter_map(|item| {
        let entry = catalog::find(item.tool)?;
        let json = Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the answer as JSON");
        let command = Command::new(item.name).args(flags::of(entry, item.positional)).arg(json);
        Some(Connection::augment_args(command).about(summary(entry)).long_about(entry.description()))
    })
}

fn chosen(root: &ArgMatches) -> Option<(&'static Item, &'static Entry, &ArgMatches)> {
    let (name, matches) = root.subcommand()?;
    let (items, (name, matches)) = match Group::named(name) {
        Some(group) => (group.items, matches.subcommand()?),
        None => (SINGLES, (name, matches)),
    };
    let item = items.iter().find(|item| item.name == name)?;
    Some((item, catalog::find(item.tool)?, matches))
}

/// The first sentence of an operation's description.
fn summary(entry: &'static Entry) -> &'static str {
    entry.description().split(". ").next().unwrap_or_default().trim_end_matches('.')
}
