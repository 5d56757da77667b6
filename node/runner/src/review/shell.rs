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

pub(super) fn has_syntax(command: &str) -> bool {
    command.contains(SYNTAX) || command.contains(char::is_control)
}

/// Whether `test` holds for the whole line, or for any command in it: as written, or without its
/// quotes, redirections, variables, wrappers and folder.
pub fn any_command(line: &str, test: impl Fn(&str) -> bool) -> bool {
    let joined = line.replace("\\\n", "").replace(">&", ">").replace("<&", "<");
    test(line)
        || joined.split(SEPARATORS).any(|piece| {
            let words = words(piece);
            let name = words.first().map_or("", |word| program(word));
            let is_wrapped = WRAPPERS.split(' ').any(|wrapper| wrapper == name);
            let mut starts = 0..words.len().min(if is_wrapped { REACH } else { 1 });
            test(piece.trim())
                || starts.any(|start| {
                    let command = words[start..].join(" ");
                    test(&command)
                        || test(&command[words[start].len() - program(&words[start]).len()..])
                })
        })
}

fn words(piece: &str) -> Vec<String> {
    let bare = |word: &str| word.replace(['\'', '"', '\\'], "");
    let split = shlex::split(piece).unwrap_or_else(|| piece.split(' ').map(bare).collect());
    // What is left in one word may be a whole command, as after `sh -c`.
    let rest = split.iter().skip_while(|word| is_assignment(word));
    let mut rest = rest.flat_map(|word| word.split_whitespace());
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
