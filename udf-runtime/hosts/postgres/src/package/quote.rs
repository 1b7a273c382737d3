//! Authors' text as SQL that stays text: in a script, in a `DO` block, and where PostgreSQL fills in `@extschema@`.

/// PostgreSQL cuts a longer name.
pub(super) const MOST_NAME_BYTES: usize = 63;

fn is_harmless(character: char) -> bool {
    !character.is_ascii() || (!character.is_ascii_control() && !r#"\'"$@"#.contains(character))
}

pub(super) fn literal(text: &str) -> String {
    let escape = |character: char| match character {
        '\n' => r"\n".to_owned(),
        '\0' => r"\\0".to_owned(),
        _ if is_harmless(character) || character == '"' => character.to_string(),
        _ => format!(r"\x{:02x}", u32::from(character)),
    };
    let escaped: String = text.chars().map(escape).collect();
    format!("{}'{escaped}'", if escaped == text { "" } else { "E" })
}

/// It is always quoted, since any name may be a keyword.
pub(super) fn identifier(name: &str) -> String {
    let escape = |character: char| match is_harmless(character) {
        true => character.to_string(),
        false => format!(r"\{:04x}", u32::from(character)),
    };
    let escaped: String = name.chars().map(escape).collect();
    format!("{}\"{escaped}\"", if escaped == name { "" } else { "U&" })
}

/// Names for columns or fields, in the lower case that a query reaches with no quotes. `f1` stands for a missing one.
pub(super) fn column_names<'a>(names: impl Iterator<Item = Option<&'a str>> + Clone) -> Vec<String> {
    let made_up = |position: usize| format!("f{}", position + 1);
    let spelled = |spell: fn(&str) -> String| {
        let name = |(position, name): (usize, Option<&str>)| match name.filter(|name| !name.is_empty()) {
            Some(name) => spell(&name[..name.floor_char_boundary(MOST_NAME_BYTES)]),
            None => made_up(position),
        };
        let all: Vec<String> = names.clone().enumerate().map(name).collect();
        all.iter().enumerate().all(|(position, name)| !all[..position].contains(name)).then_some(all)
    };
    let distinct = spelled(str::to_ascii_lowercase).or_else(|| spelled(str::to_owned));
    distinct.unwrap_or_else(|| (0..names.count()).map(made_up).collect())
}
