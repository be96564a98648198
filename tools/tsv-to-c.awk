# Turns a table in presets/tables/ into C initialisers. The first line that is no comment names
# the fields. A whole number stays a number, and "-" leaves the field zero.
BEGIN { FS = "\t" }
{ sub(/\r$/, "") }
/^#/ || /^$/ { next }
!columns { columns = split($0, field); next }
NF != columns {
    printf "%s:%d: %d columns, expected %d\n", FILENAME, FNR, NF, columns > "/dev/stderr"
    exit 1
}
{
    printf "{"
    for (i = 1; i <= NF; i++)
        if ($i != "-")
            printf($i ~ /^[0-9]+$/ ? ".%s = %s, " : ".%s = \"%s\", ", field[i], $i)
    print "},"
}
