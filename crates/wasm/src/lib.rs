//! Runs WebAssembly guests as commands.
