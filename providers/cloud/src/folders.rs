//! The first command in a sandbox, which shows that it runs and gives it its folders.

use tenantbox_machine::Folders;

use crate::http::{Api, Cause, Failure, Outcome};
use crate::job::{Frame, Frames};
use crate::shell::{Command, Shell, compact};

#[derive(Clone, Copy)]
pub enum Purpose {
    Create,
    /// Makes nothing in a sandbox that has lost its files.
    Find,
    /// Removes the tenant's files.
    Wipe,
}

pub enum Found {
    Folders {
        folders: Folders,
        is_root: bool,
    },
    /// The program or folder that the image must have.
    Lack(String),
    Nothing,
}

pub async fn visit(api: &Api, shell: &dyn Shell, id: &str, purpose: Purpose) -> Outcome<Found> {
    let purpose = match purpose {
        Purpose::Create => "create",
        Purpose::Find => "find",
        Purpose::Wipe => "wipe",
    };
    let command = Command::new(compact(include_str!("folders.sh")), &[purpose, id]);
    let mut frames = Frames::of(shell.run(&command).await?);
    let found = match frames.next().await.map_err(|words| api.failure(Cause::Broken, &words))? {
        Frame::Folders { is_root, paths } => Found::Folders { folders: parse(&paths)?, is_root },
        Frame::Lack(what) => Found::Lack(api.quote(&what)),
        _ => Found::Nothing,
    };
    frames.finish();
    Ok(found)
}

fn parse(paths: &[u8]) -> Outcome<Folders> {
    let paths = String::from_utf8_lossy(paths);
    match paths.lines().filter(|path| path.starts_with('/')).collect::<Vec<_>>()[..] {
        [workspace, home, state] => Ok(Folders { workspace: workspace.into(), home: home.into(), state: state.into() }),
        _ => Err(Failure::malformed("the sandbox named no folders")),
    }
}
