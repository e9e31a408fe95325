"""What the name of a column says about it. The patterns are matched against `words`.

They are left as text, since most tables need few of them, and compiling all would slow a launch.
"""

import re
import unicodedata
from collections.abc import Sequence


def words(name: str) -> str:
    """In lower case and without accents, with PassengerId and passenger_id as two words."""
    name = re.sub(r" \(\d+\)$", "", name)  # added to a repeated name
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("[#№]|(?<=[Nn])[°º]", " no ", name))
    name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name)))


_THING = (
    "subj(ect)?|participant|patient|respondent|person|individual|cust(omer)?|client|user|member"
    "|student|employee|emp|account|acct|order|invoice|ticket|transaction|product|item|part|store"
    "|sample|specimen|case|record|row|line|obs(ervation)?|object|obj|serial|seq(uence)?|entry"
    "|animal|mouse|rat|plot|well|household|card|policy|contract|roll|ref(erence)?|stock|sl|sr|s"
    "|star|galaxy|plant|tree|fish|bird|speaker|token|player|school"
    "|image|img|frame|slice|roi|track|event|cat|catalog(ue)?|accession"
    "|kunden?|proband(en)?|teilnehmer|proben?|personal|artikel|matrikel|lfd|laufende|vp"
    "|sujet|echantillon|commande|cliente|paciente|sujeto|muestra|amostra|paziente|campione|klant"
)
_NUMBER = "no|nr|nro|num|nbr|number|nummer|numero|numer|cislo|key"
_ID = (
    "id|uid|uuid|guid|ident|identifier|identifiant|identificador|identificativo|identyfikator"
    "|kennung|matricule|matricola|ид|идентификатор"
)
_CODE = "code|codigo|codice|kod|код"

IDENTIFIER = (
    rf"(.* )?({_ID})( ?\d+| ({_NUMBER}))?|({_ID}) .*|id({_THING})|({_THING})id"
    rf"|(.* )?({_THING}) ?({_NUMBER}|{_CODE})|({_CODE}) (d[eiou] )?({_THING})"
    r"|unnamed \d+|level 0|row ?names?|subject|participant|patient|respondent"
    r"|ssn|isbn|ean|upc|sku|barcode|mrn|seqn|pmid|iban|imei|.*(编号|編號|番号|번호|学号|id号)"
    r"|.*[^\x00-\u2e7f]id"
)
_PERSON = (
    "patient|person|participant|respondent|customer|client|user|member|student|pupil|employee"
    "|staff|doctor|physician|nurse|teacher|manager|owner|author|contact|donor|guest|driver|agent"
)
# Of columns that hold text.
PERSONAL = (
    rf"(.* )?(({_PERSON}|subject|first|last|full|given|family|middle|maiden|sur|fore|nick) ?names?"
    r"|e ?mail address|login|initials|passport|dob"
    r"|birth ?(date|day)|date of birth|(vor|nach|familien)name|prenom|apellidos?|cognome|adresse"
    rf"|фамилия|фио|姓名|氏名)( ?\d)?|name of (the )?({_PERSON})"
)
# Under these, a yes or a no is as likely.
MAYBE_PERSONAL = (
    rf"names?|nom|nombre|nome|naam|имя|who|.* by|(.* )?({_PERSON}|address|street|phone)"
)
# These also name counts and quantities, so the values must agree.
MAYBE_IDENTIFIER = (
    rf"(.* )?({_NUMBER}|{_CODE})|({_NUMBER}|{_CODE}) (d[eiou] )?({_THING})|.*(nummer|nr)|{_THING}"
    r"|hip|hd|ngc|sao|kic|tic"  # catalogues of stars
    r"|index|indice|idx|ind|i|n|pid|sid|rn|lp|stt|name|номер|(.* )?no п п|序号|連番|순번"
)
CLOCK = (
    r"(date ?)?time( ?stamp)?( (s|ms|sec|utc))?|.* time ?stamp|(unix|epoch)( time)?|clock|.+ed at"
)
YEAR = "year|yr|yyyy|jahr|annee|anno|ano"
CALENDAR = rf"(decimal )?({YEAR}|date)|hour|week|doy|day of year|jul(ian)? ?(day|date)"
# What rows are gathered in, or repeated for.
UNIT = (
    f"{_THING}|litter|lot|batch|block|run|pair|stratum|cent(er|re)|site|inst(itution)?|hospital"
    "|clinic|district|region|family|cage|tray|expt|experiment|series|session|trial|rep(licate)?"
    "|occasion|visit|wave|pupil|worker|operator|rater|judge|dog|rabbit"
)
COORDINATE = r"[xyz]( coord(inate)?)?|lat(itude)?|long?(itude)?|east(ing)?|north(ing)?"
POSTCODE = (
    r"(.* )?(zip ?(code|5)?|post(al)? ?code|postal|pin ?code|plz|postleitzahl|code postal"
    r"|(codigo|codice) postale?|cep|postnummer|postnr|kod pocztowy|fips|邮编|郵便番号|우편번호)"
)
PHONE = (
    r"(.* )?((tele|cell)?phone|tele?fon[oe]?|telefoon|tel|mobile?|cell|fax|handy|movil|celular"
    rf"|contact|msisdn|телефон|电话|電話番号)( ?({_NUMBER}|\d))?"
)
CLASS = (
    r"(.* )?(label|class|target|cluster|group|category|species|type|variety|digit|segment|cultivar"
    r"|diagnosis|klasse|gruppe|kategorie|classe|groupe|categorie|clase|grupo|categoria|gruppo"
    rf"|groep|grp|класс|группа|类别)(e?s)?( ?(id|name|{_CODE}))?|(ground ?)?truth"
)
# Unlike “age group” or “blood type”, these head no question of a survey.
SURE_CLASS = (
    rf"(.* )?(label|target|cluster|species|diagnosis)s?( (id|name|class|{_CODE}))?|ground truth"
    rf"|(class|klasse|classe|clase|group|segment) (id|name|type|{_CODE})"
    r"|(true|known|latent|real|actual) .*"
)
OUTCOME = r"outcome|attrition|churn(ed)?|survived"
# Numbers that say when or in which lot a row was recorded, not what it is like.
BOOKKEEPING = f"{YEAR}|batch|fold"
CATEGORY = (
    rf"{YEAR}|sex|gender|month|season|batch|site|fold|outcome|region|channel|country|state|race"
    rf"|ethnicity|occupation|marital( status)?|geschlecht|sexe|sexo|.* ({_CODE})"
)
QUANTITY = (
    r"(.* )?(count|total|amount|quantity|qty|price|cost|income|salary|revenue|sales|spend|value"
    r"|pop|population|area|volume|size|length|height|weight|mass|distance|depth|dose|age|freq"
    r"|frequency|time|timestamp|duration|year|day|hour|byte|rating|score|satisfaction|children"
    r"|kid|visit|(bed|bath)?room|bath|car|hz|usd|eur)s?( .*)?|(n|num|number|no|nb|anzahl) .+"
)
OWN_OUTPUT = r"responsibility \d+"
LATER_OUTPUT = r"(distance|outlier|.+ filled)( \d+)?"  # only after that
GENERIC = r"(x|v|var|col|column|field)? ?\d*"  # as programs name the nameless

# For each tool: the columns that give it away, and those that are its own only beside them.
_SURVEY_TOOLS = {
    "Qualtrics": (
        "responseid|durationinseconds|distributionchannel|recordeddate",
        "startdate|enddate|status|responsetype|ipaddress|progress|finished|recipient.*|userlanguage"
        "|external(data)?reference|location(latitude|longitude|accuracy)|qrecaptchascore"
        "|qrelevantid.*|qtotalduration|.*(firstclick|lastclick|pagesubmit|clickcount)",
    ),
    "SurveyMonkey": (
        "respondentid|collectorid",
        r"startdate|enddate|ipaddress|emailaddress|firstname|lastname|customdata\d*",
    ),
    "LimeSurvey": (
        "submitdate|lastpage|startlanguage|datesubmitted|datelastaction",
        "seed|token|startdate|datestarted|datestamp|ipaddr(ess)?|refurl|interviewtime|totaltime"
        r"|grouptime.*|questiontime.*",
    ),
    "REDCap": ("recordid|redcap.+|.+complete", ".+timestamp|complete|repeatinstance"),
    "Google Forms": ("timestamp|emailaddress", "username"),
}


def doubt_of_label(name: str) -> bool:
    """Whether a column of this name may as well be a question, as “blood type” may."""
    name = words(name)
    return not re.fullmatch(SURE_CLASS if " " in name else CLASS, name)


def survey_metadata(names: Sequence[str]) -> set[int]:
    """The columns that a survey tool adds to the answers."""
    joined = [words(name).replace(" ", "") for name in names]
    found: set[int] = set()
    for telling, others in _SURVEY_TOOLS.values():
        signs = {at for at, name in enumerate(joined) if re.fullmatch(telling, name)}
        # Names such as “percent complete” do not give a tool away by themselves.
        if len(signs) > 1 and any(not joined[at].endswith("complete") for at in signs):
            found |= signs | {at for at, name in enumerate(joined) if re.fullmatch(others, name)}
    return found
