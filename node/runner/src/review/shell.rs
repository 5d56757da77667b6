//! As much of the shell as rules need. Whatever might be a command counts as one, inside quotes too.

/// With any of these, the start of a command no longer says what it does.
const SYNTAX: [char; 12] = [';', '&', '|', '(', ')', '{', '}', '`', '<', '>', '$', '\\'];
const SEPARATORS: [char; 10] = [';', '&', '|', '(', ')', '{', '}', '`', '\n', '\r'];
/// These run a command that stands somewhere among their arguments.
const WRAPPERS: &str = "! bash builtin busybox command dash do doas elif else env eval exec find \
    flock if ionice nice noglob nohup setsid sh stdbuf sudo then time timeout until watch while \
    xargs zsh";
/// How many words into a wrapper's arguments its command is looked for.
const REACH: usize = 32;
/// How many levels of `sh -c` are read with their quotes.
const DEPTH: usize = 3;

pub(super) fn has_syntax(command: &str) -> bool {
    command.contains(SYNTAX) || command.contains(char::is_control)
}

/// Whether `test` holds for the whole line, or for any command in it.
pub(super) fn any_command(line: &str, test: impl Fn(&str) -> bool) -> bool {
    test(line) || any_simple_command(line, test)
}

/// Whether `test` holds for any command in the line: as written, or without its redirections,
/// variables, wrappers and folder, and then with no quotes or only those that hold a word together.
pub fn any_simple_command(line: &str, test: impl Fn(&str) -> bool) -> bool {
    search(line, &test, DEPTH)
}

fn search(line: &str, test: &dyn Fn(&str) -> bool, depth: usize) -> bool {
    let joined = line.replace("\\\n", "").replace(">&", ">").replace("<&", "<");
    joined.split(SEPARATORS).chain(with_quoted_separators(&joined)).any(|piece| {
        let split = shlex::split(piece).unwrap_or_else(|| piece.split(' ').map(bare).collect());
        let whole = || split.iter().map(String::as_str).skip_while(|word| is_assignment(word));
        // What is left in one word may be a whole command, as after `sh -c`.
        let loose = words(whole().flat_map(str::split_whitespace));
        let name = loose.first().map_or("", |word| program(word));
        let is_wrapped = WRAPPERS.split(' ').any(|wrapper| wrapper == name);
        let reach = if is_wrapped { REACH } else { 1 };
        let mut phrases = whole().filter(|word| word.contains(char::is_whitespace));
        test(piece.trim())
            || any_start(&loose, reach, test)
            || (piece.contains(['\'', '"', '\\'])
                && any_start(&Vec::from_iter(words(whole()).into_iter().map(quoted)), reach, test))
            || (is_wrapped && depth > 0 && phrases.any(|it| search(it, test, depth - 1)))
    })
}

/// The commands that a split at every separator would tear apart.
fn with_quoted_separators(line: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut is_escaped) = (None, false);
    let separates = move |c: char| {
        match (std::mem::take(&mut is_escaped), quote, c) {
            (true, ..) => {}
            (_, Some(open), _) if open == c => quote = None,
            (_, None | Some('"'), '\\') => is_escaped = true,
            (_, None, '\'' | '"') => quote = Some(c),
            (_, None, _) => return SEPARATORS.contains(&c),
            _ => {}
        }
        false
    };
    line.split(separates).filter(|piece| piece.contains(SEPARATORS))
}

fn any_start(words: &[String], reach: usize, test: &dyn Fn(&str) -> bool) -> bool {
    words.iter().enumerate().take(reach).any(|(start, first)| {
        let command = words[start..].join(" ");
        let name = program(first).trim_end_matches('\'');
        test(&command) || test(&format!("{name}{}", &command[first.len()..]))
    })
}

fn bare(word: &str) -> String {
    word.replace(['\'', '"', '\\'], "")
}

fn quoted(bare: String) -> String {
    if bare.is_empty() || bare.contains(char::is_whitespace) { format!("'{bare}'") } else { bare }
}

/// The words that are left without quotes and redirections.
fn words<'a>(mut rest: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(word) = rest.next() {
        let Some((before, file)) = word.split_once(['<', '>']) else {
            words.push(bare(word));
            continue;
        };
        words.extend((!before.chars().all(|c| c.is_ascii_digit())).then(|| bare(before)));
        if file.trim_start_matches(['<', '>']).is_empty() {
            rest.next();
        }
    }
    words
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}
