//! A user at a shell, with a home directory of their own.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use taskyard_tests::*;
use tempfile::TempDir;

pub struct Shell {
    home: TempDir,
    variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn bare() -> Self {
        Self { home: scratch_dir(), variables: Vec::new() }
    }

    /// Set up with the client's URL, project and key.
    pub fn of(client: &Client) -> Self {
        Self::bare().with("TASKYARD_URL", &client.mcp_url()).with("TASKYARD_API_KEY", &client.key)
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    /// In the home directory, which is also where commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn touch(&self, name: &str) {
        fs::write(self.path(name), "").unwrap();
    }

    /// `words` are split at spaces. Scripts find the program in `$TASKYARD`.
    pub fn command(&self, words: &str) -> Command {
        let mut command = taskyard();
        command.args(words.split_whitespace()).current_dir(&self.home).env("HOME", self.home.path());
        command.env_remove("XDG_CONFIG_HOME").env_remove("XDG_DATA_HOME").env("TASKYARD", taskyard_path());
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        run(&mut self.command(words), "")
    }

    /// Standard output of a command that must succeed.
    pub fn ok(&self, words: &str) -> String {
        let ran = self.run(words);
        assert_eq!(ran.code, 0, "{words}: {ran:?}");
        ran.stdout
    }

    pub fn json(&self, words: &str) -> Value {
        self.ok(&format!("{words} --json")).parse().unwrap()
    }
}

pub fn run(command: &mut Command, input: &str) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}

/// An agent that is limited to the project.
pub async fn agent(project: &Project, role: &str) -> Client {
    let name = format!("{}-{role}", project.name);
    let actor = json!({ "name": name, "type": "ai_agent", "role": role, "projects": [project.name] });
    project.with_key(project.ok("create_actor", actor).await["apiKey"].as_str().unwrap())
}

pub async fn task(project: &Project, number: usize) -> Value {
    let reference = format!("{}/{number}", project.name);
    project.ok("get_task", json!({ "taskId": reference, "full": true })).await["task"].take()
}
