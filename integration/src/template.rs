//! Fills in the files of `templates/`.

use kenyon_rtl::SourceFile;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, UndefinedBehavior, Value};

macro_rules! templates {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../templates/", $name, ".jinja")))),*]
    };
}

/// The file `name`, made from `template`.
pub(crate) fn render(name: String, template: &str, context: &Value) -> SourceFile {
    let text = environment().and_then(|all| all.get_template(template)?.render(context.clone()));
    let text = text.expect("the templates are part of this crate");
    SourceFile { name, text }
}

fn environment() -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).keep_trailing_newline(true);
    environment.set_syntax(syntax.build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("c_string", c_string);
    environment.add_filter("c_double", c_double);
    for (name, source) in templates![
        "bus.h",
        "columns.h",
        "fusesoc.core",
        "header.h",
        "score.h",
        "sheet.md",
        "testbench.v",
        "text.h"
    ] {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}

/// The shortest literal that reads back as `value`, which is finite.
pub(crate) fn c_double(value: f64) -> String {
    format!("{value:?}")
}

/// A literal for the UTF-8 of `text`, in ASCII. An octal escape has a fixed length, and `?` could
/// start a trigraph.
fn c_string(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(spell)))
}
