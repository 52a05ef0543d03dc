# Turns the output of cargo-public-api into the Rust lines of .ci/api.txt: `rust ITEM: SIGNATURE`, with types by their
# last names. The tool lists each item before its members, and each impl before its own.

# The first path into this crate in a text.
function own_path(text) {
    return match(text, "(^|[^:a-z_0-9])" crate "(::[A-Za-z_0-9]+)+") ? trim(substr(text, RSTART, RLENGTH)) : ""
}

function trim(path) {
    sub(/^[^a-z]/, "", path)
    return path
}

function list(item, signature) {
    if (item == "") return
    while (match(signature, /[^A-Za-z_0-9][a-z_][a-z_0-9]*::/)) signature = substr(signature, 1, RSTART) substr(signature, RSTART + RLENGTH)
    gsub(/<I as Index>::/, "I::", signature)
    line = "rust " item ": " signature
    print (line in constants ? substr(constants[line], 2) : line)
}

# Lists a line of a trait's impl under the type, and under the trait or the argument of the trait that is this crate's.
function list_for_impl(signature) {
    list(implementor, signature)
    list(partner, signature)
}

function with_separators(signature) {
    while (match(signature, / = [0-9]+[0-9][0-9][0-9](_|$)/)) {
        cut = RSTART + RLENGTH - (substr(signature, RSTART + RLENGTH - 1, 1) == "_") - 3
        signature = substr(signature, 1, cut - 1) "_" substr(signature, cut)
    }
    return signature
}

# The tool leaves out the values of constants, so those that the listing has are kept.
BEGIN {
    while ((getline line <".ci/api.txt") > 0) {
        if (split(line, sides, / = /) && line ~ /const [A-Z_0-9]+:/) constants[sides[1]] = constants[sides[1]] "\n" line
    }
}

/^pub (mod |fn \(\)::)/ { next }
/^pub use / { print "rust " crate ": pub use " substr($3, length(crate) + 3); next }

/^(unsafe )?impl/ {
    is_in_trait_impl = split($0, sides, / for /) > 1
    if (!is_in_trait_impl || /::(Freeze|Unpin|UnsafeUnpin|StructuralPartialEq|[A-Za-z]*UnwindSafe) for /) next
    implementor = own_path(sides[2])
    partner = own_path(sides[1])
    list_for_impl($0)
    next
}

{
    sub(/<'[^>]*>::/, "::")
    path = own_path($0)
    item = path
    sub(/::[A-Za-z_0-9]+$/, "", item)
    signature = $0
}

# A type, a trait, or a function or constant of a module.
item !~ /::[A-Z]/ {
    is_in_trait_impl = 0
    is_in_trait = /^pub trait /
    sub(/\(_(, _)*\)$/, "", signature)
    # The kinds of index are unit structs, and an alias is also listed as the struct that it stands for.
    list(path, signature (/^pub (struct nir::index::|type )/ ? ";" : ""))
    if (/^pub type /) list(path, "pub struct " path)
    next
}

# A member loses the name of its item.
{
    is_variant = sub(/^pub ([a-z_0-9]+::)+/, "", signature)
    sub(/[A-Z][A-Za-z0-9]*::/, "", signature)
    if (is_in_trait || is_in_trait_impl) sub(/^pub /, "", signature)
}
!is_in_trait_impl { list(item, is_variant ? with_separators(signature) : signature) }
is_in_trait_impl && /^pub (type|const) / { list_for_impl(signature) }
