//! Declarations that would otherwise repeat for every enum and id.

/// An enum that is a word in JSON, SQL and schemas. Parsing ignores case, takes the `|` alternatives
/// too, and lists the valid words when it fails.
macro_rules! word_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $alias:literal)*),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                let spellings = [$(($word, Self::$variant), $(($alias, Self::$variant),)*)+];
                let found = spellings.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
                found.map(|(_, variant)| *variant).ok_or_else(|| $crate::macros::not_one_of(text, Self::ALL))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let aliases: &[&str] = &[$($($alias,)*)+];
                schemars::json_schema!({ "type": "string", "enum": Self::ALL, "x-spellings": aliases })
            }
        }

        impl From<$name> for $crate::db::Value {
            fn from(word: $name) -> Self {
                word.as_str().into()
            }
        }
    };
}

/// The integer key of a table's rows.
macro_rules! row_id {
    ($(#[$meta:meta])* $vis:vis struct $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(transparent)]
        $vis struct $name(pub i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl From<$name> for $crate::db::Value {
            fn from(id: $name) -> Self {
                Self::Integer(id.0)
            }
        }
    };
}

pub(crate) use {row_id, word_enum};

pub(crate) fn not_one_of(text: &str, valid: &[impl std::fmt::Display]) -> String {
    format!("{:?} is not one of {}", crate::text::excerpt(text, 60), crate::text::list(valid))
}
