"""What a column's name means, in the languages that consoles and their owners use."""

import re
import unicodedata
from functools import lru_cache

# Patterns are matched within a name as `plain` leaves it: lower case, without accents, words split by spaces.
_DEW = r"dew|\btaup|rosee|rocio|rugiada|orvalho|dauw|dagg|\bros[ynai]|росы|이슬|露点"
_FELT = (
    r"chill|feel|gefuhl|gefuehl|\bgef\b|ressenti|percepit|sensac|gevoel|odczuw|pocit|apparent|heat ?index|humidex"
    r"|wet ?bulb|feuchtk|feuchttemp|wbgt|\bths?w\b|ощущ|체감|体感"
)
QUANTITIES = {
    "temperature": r"temp(?!o\b|s\b|est|oral)|\bw[nh] ?34|\bair ?tc?\b|\btair\b|\btmp"
    r"|teplot|lampotil|homersek|sicakl|температур|θερμοκρ|기온|온도|気温|温度"
    r"|气温|溫度|^(t|tt|ta|tl|tair|t ?air|air ?t|t ?2 ?m|t ?out|t ?ext)( deg)?( [cf])?$",
    "humidity": r"\bhum(?!idex)|humidit|\bumid|feucht|vocht|fukt|fugt|wilgot|vlhk|vla[gz]|kosteus|paratart|влажн|습도"
    r"|湿度|濕度|\b(rh|hr|rf|ur|relh|rhum|outhum)\b",
    "pressure": r"press|presion|druck|druk|\bbaro|\bbar\b|tryck|trykk?\b|cisnien|\btlak|paine|legnyom|давлен|기압|気圧"
    r"|气压|\b(slp|qfe|qnh|qff)\b|^p$|^bp\b",
    "wind": r"wind(?!ow)|\bwspd|\bvento?\b|viento|\bvind|wiatr|\bv[ei]tr|\bveter|tuul|ветер|ветра|풍속|風速|风速|^ws\b",
    "speed": r"speed|geschw|vitesse|veloci|snelheid",
    "gust": r"gust|\bboe|\bbo(en)?\b|windbo|rafal|rafag|racha|raffic|rajad|stoot|stoten|vlaag|poryw|naraz|sunki|vindby"
    r"|vindkast|порыв|阵风|瞬間|wspdhi",
    "direction": r"\bw?dir|winddir|richt|bearing|kierun|\bsmer|riktning|retning|направл|풍향|風向|风向",
    "solar": r"solar|solaire|radia[tcz]|strahlung|straling|stralning|irradian|rayonnement|promieniow|zareni|радиац"
    r"|излуч|일사|日射|辐射",
    "rain": r"rain|precip|regen|niederschl|pluie|lluvia|piogg|chuva|neerslag|\bregn|nederb|nedb|opad|deszcz|srazk"
    r"|padavin|осадк|дожд|강수|降水|雨",
    "other": rf"{_DEW}|{_FELT}|heat|hitze|\bapp\b|power|volt|\bpv\b|yield|charg|leistung|spannung"
    r"|azimuth|zenit|elevation|\bindex|indice|\buvi?\b|vapou?r|dampf|\bvpd|\brun\b|\bsamp|lull|\btx\b|energy|batt"
    r"|signal|trend|tenden|\btype\b|\bqc\b|flag|quality|\bstd|deviation|\bco ?2|\bpm ?\d|forecast"
    r"|setpoint|target|degree days|duration|dauer|probab|interval|wetness|moisture|증기압|플래그|品質|均質",
}
QUALIFIERS = {
    "indoor": r"indoor|inside|innen|inter[in](?!et|at)|\bint\b|binnen|\binne\b|\binde\b|inomhus|wewn|vnitr|vnutor"
    r"|notranj|sisa|belteri|внутр|комнат|помещ|실내|室内|室內"
    r"|^in\b|\bin (air )?(temp|hum|dew)|\b(temp|hum|dew)\w*( p\w+)? ?in\b"
    r"|\b(temp|hum)inf?\b|\bin(temp|hum)|room|zimmer|\braum|kitchen|kuche|office|buro|salon|chambre|cuisine|kamer"
    r"|living|wohn|schlaf|\bbad\b|console|thermostat",
    "elsewhere": r"soil|boden|\bsol\b|suelo|suolo|bodem|ground|grass|surface|leaf|blatt|water|wasser|\beau\b|\bagua"
    r"|acqua|pool|pond|teich|greenhouse|gewachsh|\bserre|garage|attic|cellar|keller|basement|fridge|freezer|cpu"
    r"|processor|panel|\bptemp|\baqin\b|\bwh ?4[56]|\bw[nh] ?35|boiler|inverter|\b\d+ ?cm\b"
    r"|globe|почв|지면|지중|초상|土壤|地温",
    "outdoor": r"outdoor|outside|\bout\b|\bout(temp|hum)|au(ss|s)en|exter|estern|\bext\b|buiten|\bute|\bude|zewn|venk"
    r"|vonk|zunanj|ulko|kulteri|garden|garten|jardin|наруж|улиц|внешн|실외|室外|屋外|外気",
    "air": r"\bt?air|\bluft|\baria\b|\baire\b|lucht|воздух|기온|気温|气温",
    "channel": r"\bch ?\d|channel|kanal|\bcanal|extra|\b(2nd|3rd|[4-8]th)\b|\bw[nh] ?34",
    "dew": _DEW,
    "felt": _FELT,
    "difference": r"spread|depress|diff|delta",
    "high": r"\bmax|\bhi\b|\bhigh|\bpeak|hochst|\bmass|\balta\b|макс|최고|최대|最高|最大",
    "low": r"\bmin(im\w*)?\b(?<!\d min)|\blow?\b|tiefst|\bbaja\b|\bмин|최저|最低",
    "absolute": r"\babs|assolut|station|\bqfe|абс|현지|現地|绝对",
    "relative": r"\brel|sea level|\bmsl|\bslp|отн|해면|海面|相对",
    "rate": r"rate|intens|\btaux|\btasa|hour|stund|stuend|heure|horaire|\bhora|\bora(ria)?\b|\buur|godzin|\b24|event"
    r"|ereignis|evenement|storm|yesterday|\b(mm|in) hr?\b|\bчас|小时",
    "daily": r"dail|\bday|today|\btag|jour|quotid|\bdia\b|diari|giorn|\bdag|dzien|denni|сут|днев|日雨|日降",
    "total": r"total|gesamt|totaal|accum|acumul|cumul|counter|since|year|annu|anual|jahr|annee|\bano\b|\banno|jaar"
    r"|roczn|месяц|год|month|monat|\bmois|\bmese?\b|mens[iu]|maand|miesi|week|woche|seman|semaine|settiman|hebdo|tygod"
    r"|недел",
    "time": r"time|date|datum|\bdata\b|zeit|fecha|heure|\bhora\b|\bora\b|tijd|\btid|czas|\bcas\b|epoch|unix"
    r"|\b(ts|dt|utc)\b|created|changed|врем|дата|일시|시간|时间|日時|日期|時刻",
}
TIME_PARTS = {
    "year": "year|yyyy|yr|jahr|annee|ano|anno|jaar|rok|年",
    "month": "month|mo|monat|mois|mes|mese|maand|月",
    "day": "day|dd|dy|tag|jour|dia|giorno|dag|日",
    "hour": "hour|hh|hr|stunde|heure|hora|ora|uur|時|时",
    "minute": "minute|min|mi|minuto|minuut|分",
}

# Words that neither add to a name's meaning nor cast doubt on it.
_FILLER = re.compile(
    r"\b(avg|average|mean|durch|mittel|de|del|du|la|of|sensor|deg|degrees|grad|current|last|rad|[a-z]|\d+)\b"
)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", words) if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", letters).casefold().replace("ł", "l")))


@lru_cache(maxsize=4096)
def tags(name: str) -> frozenset[str]:
    """The quantities and qualifiers that a name mentions."""
    # "Temperatur in °C" is not indoors, and the "hr" of km/hr is not the French for humidity.
    name = re.sub(r"(?<!^) in (?=[°º%℃℉]|[Gg]rad)", " ", re.sub(r"(?i)\b(km|mm|in|mi)[/_ ]hr\b", r"\1/h", name))
    # Loggers append a serial number and the owner's label, which may well be "rain gauge post".
    quantity = plain(re.sub(r"[(\[（].*", "", name) or name)
    found = {tag for tag, pattern in QUANTITIES.items() if re.search(pattern, quantity)}
    return frozenset(found | {tag for tag, pattern in QUALIFIERS.items() if re.search(pattern, plain(name))})


@lru_cache(maxsize=4096)
def unknown_words(name: str) -> int:
    return sum(not tags(word) for word in _FILLER.sub("", _without_unit(name)).split())


def own_words(name: str) -> frozenset[str]:
    """What is left of a name without its quantity and its unit, which tells one sensor from another."""
    words = re.findall(r"\d+|[^\d ]+", _without_unit(name))
    return frozenset(word for word in words if not tags(word) & {*QUANTITIES, "relative"} and word not in ("c", "f"))


def _without_unit(name: str) -> str:
    return plain(re.sub(r"[(\[（,].*| - .*", "", name))


def time_part(name: str) -> str | None:
    return next((part for part, pattern in TIME_PARTS.items() if re.fullmatch(pattern, plain(name))), None)
