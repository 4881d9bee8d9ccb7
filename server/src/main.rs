use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use taskyard::{backup, commands, exit, export, import, login, serve, stdio, terminal, work};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of the server")]
    serve: serve::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server (the default)
    Serve(serve::Options),
    /// Claim tasks and run a command for each
    Work(work::Options),
    /// Serve MCP on standard input and output, for clients that cannot call a URL
    Stdio(stdio::Options),
    /// Sign this command line in to a server, through the browser
    Login(login::Options),
    /// Revoke and forget the saved login
    Logout,
    #[command(flatten)]
    Everyday(commands::Everyday),
    /// Import tasks from Task Master, Beads, Backlog.md, Shrimp, TaskDriver, CSV or an export
    Import(import::Options),
    /// Export everything, or chosen tasks as JSON Lines or CSV
    Export(export::Options),
    /// Back up the embedded database, even while the server runs
    Backup(backup::BackupOptions),
    /// Replace the embedded database with a backup, while the server is stopped
    Restore(backup::RestoreOptions),
    /// Call any tool with JSON arguments, and print its JSON answer
    Call(commands::call::Options),
    /// List the tools, or print one's input schema
    Tools { tool: Option<String> },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let command = arguments.command.unwrap_or(Command::Serve(arguments.serve));
    let (as_json, project_argument) = match &command {
        Command::Everyday(everyday) => (everyday.json, everyday.project_argument()),
        other => (matches!(other, Command::Call(_)), "--project"),
    };
    run(command).map_or_else(|error| exit::report(&error, as_json, project_argument), |()| ExitCode::SUCCESS)
}

#[tokio::main]
async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(options) => serve::run(options).await,
        Command::Work(options) => work::run(options).await,
        Command::Stdio(options) => stdio::run(options).await,
        Command::Login(options) => login::run(options).await,
        Command::Logout => login::log_out().await,
        Command::Everyday(everyday) => everyday.run().await,
        Command::Import(options) => import::run(options).await,
        Command::Export(options) => export::run(options).await,
        Command::Backup(options) => backup::backup(options).await,
        Command::Restore(options) => backup::restore(options).await,
        Command::Call(options) => commands::call::run(options).await,
        Command::Tools { tool } => commands::call::describe(tool.as_deref()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "taskyard", &mut script);
            terminal::print(String::from_utf8(script)?)
        }
    }
}

#[test]
fn no_two_flags_of_a_command_collide() {
    Arguments::command().debug_assert();
}
