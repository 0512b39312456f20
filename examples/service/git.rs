//! Read-only access to the tenants' git repositories.
//!
//! No text from a client becomes a path or an argument of git. A repository name is only compared
//! with directory entries, and commits are searched in Rust.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::Context as _;
use mcp_prompts::Error;
use serde::Serialize;
use tokio::io::AsyncReadExt;
use tokio::process::Command;

const MAX_OUTPUT_BYTES: u64 = 1024 * 1024;
pub const MAX_COMMIT_COUNT: usize = 500;

/// A directory that contains each repository at `TENANT/NAME`. Tenants must not be able to write to
/// it, because a repository's configuration can make git run programs.
pub struct RepositoryDirectory(pub PathBuf);

pub struct Repository {
    pub name: String,
    path: PathBuf,
}

#[derive(Serialize)]
pub struct ChangedFile {
    path: String,
    change: &'static str,
}

pub struct Commit {
    pub id: String,
    pub subject: String,
}

impl RepositoryDirectory {
    pub async fn list_repositories(&self, tenant: &str) -> anyhow::Result<Vec<Repository>> {
        let directory = self.0.join(tenant);
        let mut repositories = Vec::new();
        let mut entries = match tokio::fs::read_dir(&directory).await {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(repositories),
            result => result.with_context(|| format!("cannot read {directory:?}"))?,
        };
        while let Some(entry) = entries.next_entry().await? {
            let path = entry.path();
            if let Ok(name) = entry.file_name().into_string()
                && tokio::fs::metadata(path.join(".git")).await.is_ok()
            {
                repositories.push(Repository { name, path });
            }
        }
        repositories.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(repositories)
    }
}

impl Repository {
    pub async fn list_staged_files(&self) -> anyhow::Result<Vec<ChangedFile>> {
        let arguments = ["diff", "--cached", "--name-status", "--no-renames", "-z"];
        let output = self.run_git(&arguments).await?;
        let fields: Vec<_> = output.split_terminator('\0').collect();
        let files = fields
            .as_chunks()
            .0
            .iter()
            .map(|&[status, path]| ChangedFile {
                path: path.to_owned(),
                change: match status {
                    "A" => "added",
                    "D" => "deleted",
                    _ => "modified",
                },
            });
        Ok(files.collect())
    }

    pub async fn read_staged_diff(&self) -> anyhow::Result<String> {
        self.read_patch("diff", "--cached").await
    }

    pub async fn read_commit(&self, commit: &Commit) -> anyhow::Result<String> {
        self.read_patch("show", &commit.id).await
    }

    /// Returns the latest commits of all branches, newest first.
    pub async fn list_commits(&self) -> anyhow::Result<Vec<Commit>> {
        let limit = format!("--max-count={MAX_COMMIT_COUNT}");
        let output = self
            .run_git(&["log", "--branches", "--format=%H %s", &limit])
            .await?;
        let lines = output.lines().filter_map(|line| line.split_once(' '));
        let commits = lines.map(|(id, subject)| Commit {
            id: id.to_owned(),
            subject: subject.to_owned(),
        });
        Ok(commits.collect())
    }

    async fn read_patch(&self, command: &str, source: &str) -> anyhow::Result<String> {
        let arguments = [
            command,
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            source,
            "--",
        ];
        let patch = self.run_git(&arguments).await?;
        Ok(patch.trim_end_matches('\n').to_owned())
    }

    async fn run_git(&self, arguments: &[&str]) -> anyhow::Result<String> {
        let mut child = Command::new("git")
            // Without `--git-dir`, git would fall back to a repository in a parent directory.
            .args(["--git-dir=.git", "-c", "core.fsmonitor=false"])
            .args(arguments)
            .current_dir(&self.path)
            // The environment contains the secrets, and possibly variables such as GIT_INDEX_FILE.
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            // A timeout or a cancellation drops this future.
            .kill_on_drop(true)
            .spawn()
            .context("cannot start git")?;
        let stdout = child.stdout.take().context("git has no stdout")?;
        let mut output = Vec::new();
        stdout
            .take(MAX_OUTPUT_BYTES + 1)
            .read_to_end(&mut output)
            .await?;
        anyhow::ensure!(
            output.len() as u64 <= MAX_OUTPUT_BYTES,
            Error::refused(format!(
                "The output of git exceeds the limit of {MAX_OUTPUT_BYTES} bytes."
            ))
        );
        let status = child.wait().await?;
        anyhow::ensure!(
            status.success(),
            "git {arguments:?} failed in {:?}: {status}",
            self.path
        );
        Ok(String::from_utf8_lossy_owned(output))
    }
}
