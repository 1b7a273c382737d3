//! The interactive prompt.

use anyhow::Result;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use tokio::runtime::Runtime;

use super::output::Output;
use super::session::Session;
use super::statements::{self, Source};
use crate::{interrupt, terminal};

const HELP: &str = "End a statement with `;`. Name a file in single quotes: select * from 'data.csv';\n\
                    Ctrl-C cancels a statement, and Ctrl-D leaves.";

pub fn run(runtime: &Runtime, session: &mut Session, output: &mut Output) -> Result<()> {
    let mut editor = DefaultEditor::new()?;
    terminal::print(HELP)?;
    let mut text = String::new();
    loop {
        match editor.readline(if text.is_empty() { "udf> " } else { "...> " }) {
            Ok(line) => text += &(line + "\n"),
            Err(ReadlineError::Interrupted) => text.clear(),
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
        match text.trim().trim_start_matches(['.', '\\']).trim_end_matches(';').to_lowercase().as_str() {
            "q" | "quit" | "exit" => return Ok(()),
            "?" | "help" => {
                terminal::print(HELP)?;
                text.clear();
            }
            _ => {}
        }
        if !statements::is_complete(&text) {
            continue;
        }
        let source = Source { name: None, text: std::mem::take(&mut text) };
        editor.add_history_entry(source.text.trim_end())?;
        let work = async { session.run(&source, source.parse()?, output).await };
        if let Err(error) = runtime.block_on(interrupt::cancellable(work)) {
            terminal::error(&error);
        }
    }
}
