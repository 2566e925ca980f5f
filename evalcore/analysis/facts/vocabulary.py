"""The English and Dutch words that carry a fact, in lower case and without accents."""


def _table(groups: str) -> dict[str, str]:
    """Map each word of each comma-separated group to the group's first word."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CARDINALS = _table("""
    0 zero nul, 1 one een, 2 two twee twice tweemaal, 3 three drie, 4 four vier, 5 five vijf, 6 six zes,
    7 seven zeven, 8 eight acht, 9 nine negen, 10 ten tien, 11 eleven elf, 12 twelve twaalf,
    13 thirteen dertien, 14 fourteen veertien, 15 fifteen vijftien, 16 sixteen zestien,
    17 seventeen zeventien, 18 eighteen achttien, 19 nineteen negentien, 20 twenty twintig,
    30 thirty dertig, 40 forty veertig, 50 fifty vijftig, 60 sixty zestig, 70 seventy zeventig,
    80 eighty tachtig, 90 ninety negentig, 100 hundred honderd, 1000 thousand duizend,
    1000000 million miljoen mln, 1000000000 billion miljard, 0.5 half halve helft,
    1.5 anderhalf anderhalve
""")
# The others are a cardinal and an ending.
ORDINALS = _table("1 first eerste, 2 second, 3 third derde, 5 fifth, 8 eighth, 9 ninth, 12 twelfth")
MONTHS = _table("""
    01 january januari jan, 02 february februari feb, 03 march maart mar mrt, 04 april apr, 05 may mei,
    06 june juni jun, 07 july juli jul, 08 august augustus aug, 09 september sep sept,
    10 october oktober oct okt, 11 november nov, 12 december dec
""")
WEEKDAYS = _table("""
    monday mondays maandag, tuesday tuesdays dinsdag, wednesday wednesdays woensdag,
    thursday thursdays donderdag, friday fridays vrijdag, saturday saturdays zaterdag, sunday sundays zondag
""")
CURRENCIES = _table("""
    eur € euro euros euro's, usd $ dollar dollars, gbp £ pound pounds pond, jpy ¥ yen, chf,
    cent cents eurocent
""")
UNITS = _table("""
    % percent procent pct, second seconds seconde seconden, minute minutes min mins minuut minuten,
    hour hours hr hrs h uur uren, day days dag dagen, week weeks weken, month months maand maanden,
    year years yr jaar jaren, km kilometer kilometers kilometre kilometres, mile miles mijl,
    metre metres meter meters, cm, mm, kg kilo kilos kilogram kilograms, gram grams, mg, ml,
    litre litres liter liters, kb, mb, gb, tb
""")
# A unit as a multiple of a smaller one, where that is exact.
MULTIPLES = {"hour": (60, "minute"), "week": (7, "day"), "year": (12, "month"), "eur": (100, "cent")}
KINDS_OF_DAY = _table("working business work werk, calendar kalender")
EACH = _set("a an een per each every elke elk iedere ieder")
# Words that tell which end of a range a value is.
ROLES = _table("from van vanaf, to until till through tot naar")

NEGATORS = _set("""
    not no never cannot none neither nobody nothing nowhere niet geen nooit niemand niets niks nergens
    evenmin cant dont doesnt isnt wont
""")
# These negate too, but cancel against a negator: "not without approval" says "with approval".
NEGATIVES = _set("""
    non without unless unable unavailable ineligible impossible prohibited forbidden banned barred
    disallowed excluded optional voluntary unnecessary unpaid unsupported invalid denied rejected
    nonrefundable zonder tenzij onmogelijk verboden uitgesloten optioneel vrijwillig onnodig onbetaald
    ongeldig afgewezen geweigerd inaccessible inactive incompatible incomplete incorrect insufficient
    inapplicable illegal unaffected unauthorised unauthorized unchanged uninsured unknown unlimited unsafe
    unsuitable untaxed onbekend onbeperkt onbelast onbereikbaar ongeschikt ongewijzigd onjuist ontoegankelijk
    onveilig onveranderd onverzekerd onvoldoende onvolledig
""")
CONJUNCTIONS = _set("but however although though whereas while because so maar echter terwijl omdat want dus")

# Words that say nothing about the subject: grammar, modal verbs and courtesy.
FILLER = _set("""
    i me my we us our you your yours he she it its they them their his her this that these those there here
    am is are was were be been being do does did done have has had having get gets got will would shall
    should can could might must need needs able allowed permitted possible required necessary
    in on at by for with as into about up out over off than then or nor if when what which who how where why
    also just only very more most some any all other such too still yet well now really currently
    yes hi hello hey dear thanks thank please sorry sure certainly course absolutely great good happy glad
    hope help helps helpful question questions ask asking let know feel free hesitate anything else further
    welcome regards kind best afraid unfortunately okay ok note problem worries
    ik mij mijn wij ons onze je jij jou jouw u uw hij zij ze het dit dat deze die er hier daar de
    ben bent zijn waren wordt worden word heb hebt heeft hebben krijg krijgt zal zult zullen zou kan kun kunt
    kunnen mag mogen moet moeten hoef hoeft mogelijk toegestaan nodig
    op aan bij voor met als om uit te dan wat wie hoe waar ook nog al wel alleen meer mee even nu
    ja nee hoi hallo beste bedankt dank graag gedaan helaas natuurlijk zeker goede hoop hopelijk helpt helpen
    vraag vragen laat weten gerust aarzel groet groeten vriendelijke probleem
""")
