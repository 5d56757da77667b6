//! Output for people. All text that came from the log passes through here, and is made harmless.

use std::io::Write;

use agents_api::form::{Field, Form};
pub(crate) use agents_api::phrase::{count, dollars, duration, excerpt, instant, optional, time};
use agents_shared::text;
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use tabwriter::TabWriter;

pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const HINT: Style = AnsiColor::Cyan.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// A window has no styles, so what is strong on a terminal goes in backticks.
pub(crate) fn for_window(styled: &str) -> String {
    let (start, end) = (format!("{STRONG}"), format!("{STRONG:#}"));
    let mut parts = styled.trim().split(&start);
    let before = parts.next().unwrap_or_default().to_owned();
    let marked = parts.fold(before, |all, part| all + "`" + &part.replacen(&end, "`", 1));
    strip_str(&marked).to_string()
}

/// Aligned columns under a heading, or `empty` if there are no rows.
pub(crate) fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    empty: &str,
) -> String {
    lay_out(&heading, rows, empty)
}

/// [`table`], without the columns that are empty in every row.
pub(crate) fn sparse_table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    empty: &str,
) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let used: Vec<_> = (0..N).filter(|&at| rows.iter().any(|row| !row[at].is_empty())).collect();
    let heading: Vec<_> = used.iter().map(|&at| heading[at]).collect();
    lay_out(&heading, rows.iter().map(|row| used.iter().map(|&at| &row[at])), empty)
}

fn lay_out<R: IntoIterator<Item = impl AsRef<str>>>(
    heading: &[&str],
    rows: impl IntoIterator<Item = R>,
    empty: &str,
) -> String {
    let line =
        |row: R| Vec::from_iter(row.into_iter().map(|cell| text::line(cell.as_ref()))).join("\t");
    let rows: String = rows.into_iter().map(|row| line(row) + "\n").collect();
    if rows.is_empty() {
        empty.to_owned()
    } else {
        align(&format!("{FAINT}{}{FAINT:#}\n{rows}", heading.join("\t")))
    }
}

/// Names and values, one pair on each line. A pair with an empty value is left out.
pub(crate) fn fields<'a>(pairs: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let pairs = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    align(
        &pairs
            .map(|(name, value)| format!("{FAINT}{name}{FAINT:#}\t{}\n", text::line(&value)))
            .collect::<String>(),
    )
}

/// A record in full: its title, its [`fields`], and its body.
pub(crate) fn page<'a>(
    title: &str,
    pairs: impl IntoIterator<Item = (&'a str, String)>,
    body: &str,
) -> String {
    let body =
        optional((!body.is_empty()).then(|| format!("\n{}\n", text::block(body.trim_end()))));
    format!("{STRONG}{}{STRONG:#}\n{}{body}", text::line(title), fields(pairs))
}

/// The margin keeps a text from passing as a field, and the fields come last so that a long text cannot
/// push them off the screen.
pub(crate) fn form(form: &Form) -> String {
    let quoted = |Field { name, value, .. }: &Field| {
        let lines: String = value.split('\n').map(|line| format!("  | {line}\n")).collect();
        format!("{STRONG}{name}{STRONG:#}\n{lines}\n")
    };
    let pairs = form.fields.iter().map(|field| (field.name.as_str(), field.value.clone()));
    form.texts.iter().map(quoted).collect::<String>() + &fields(pairs)
}

fn align(cells: &str) -> String {
    let mut aligned = Vec::new();
    let mut writer = TabWriter::new(&mut aligned).ansi(true);
    writer
        .write_all(cells.as_bytes())
        .and_then(|()| writer.flush())
        .expect("writing to memory succeeds");
    drop(writer);
    String::from_utf8_lossy(&aligned).lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
