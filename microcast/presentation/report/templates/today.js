// A copy of the page may be read long after it was made, so its age is worked out here.
const loadedAt = Date.now();
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

function age(minutes) {
  const [unit, length] = minutes < 120 ? ["minute", 1] : minutes < 2880 ? ["hour", 60] : ["day", 1440];
  return minutes < 1 ? "just now" : relative.format(-Math.floor(minutes / length), unit);
}

async function update() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = ` (${age((Date.now() - Date.parse(time.dateTime)) / 60000)})`;
  }
  const answer = document.querySelector("[data-old-at]");
  answer?.classList.toggle("old", Date.now() > Date.parse(answer.dataset.oldAt));
  if (document.hidden || Date.now() - loadedAt < 1000 * document.body.dataset.refreshSeconds) return;
  // Away from home, a blind reload would swap the last forecast for the browser's error page.
  const reachable = () => fetch(location.href, { cache: "reload" }).then(reply => reply.ok, () => false);
  if (location.protocol === "file:" || (await reachable())) location.reload();
}

update();
setInterval(update, 30000);
document.addEventListener("visibilitychange", update);
