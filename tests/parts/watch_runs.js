// The page looks idle between a click and the server's first answer, so runs are followed on the WebSocket.
() => {
  if (window.runWatcher) return window.runWatcher;

  // Field numbers and a status from Streamlit's BackMsg.proto and ForwardMsg.proto.
  const RERUN_SCRIPT = 11, NEW_SESSION = 4, SCRIPT_FINISHED = 6, EARLY_FOR_RERUN = 2;
  const UNFINISHED = [
    '[data-stale="true"]',
    '[data-testid="stSkeleton"]',
    '[data-testid="stAppSkeleton"]',
    '[data-testid="stPlotlyChart"]:not(:has(.main-svg))',
    '[data-testid="stDataFrame"]:not(:has(canvas))',
  ].join();
  const STILL_FRAMES = 4;

  const fieldsOf = (data) => {
    const bytes = new Uint8Array(data), fields = new Map();
    let at = 0;
    const varint = () => {
      let value = 0;
      for (let scale = 1; ; scale *= 128) {
        value += (bytes[at] & 127) * scale;
        if (!(bytes[at++] & 128)) return value;
      }
    };
    while (at < bytes.length) {
      const tag = varint(), value = varint();
      fields.set(tag >> 3, value);
      if ((tag & 7) === 2) at += value;
    }
    return fields;
  };

  let phase = "idle", still = 0;
  const receive = ({ data }) => {
    const fields = fieldsOf(data);
    still = 0;
    if (fields.has(NEW_SESSION)) phase = "running";
    if (phase === "running" && (fields.get(SCRIPT_FINISHED) ?? EARLY_FOR_RERUN) !== EARLY_FOR_RERUN) {
      phase = "idle";
      watcher.finished++;
    }
  };
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    this.addEventListener("message", receive);
    if (fieldsOf(data).has(RERUN_SCRIPT)) phase = "asked";
    return send.call(this, data);
  };
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, (e) => (watcher.actedAt = e.timeStamp), true);
  new MutationObserver(() => (still = 0)).observe(document, { childList: true, subtree: true });

  const watcher = {
    finished: 0,
    // Called once a frame.
    settled(runs) {
      const ready =
        phase === "idle" &&
        watcher.finished >= runs &&
        document.fonts.status === "loaded" &&
        document.querySelector('[data-test-script-state="notRunning"] [data-testid="stElementContainer"]') &&
        ![...document.querySelectorAll(UNFINISHED)].some((element) => element.checkVisibility());
      still = ready ? still + 1 : 0;
      if (still === 1) watcher.paintedAt = performance.now();
      if (still < STILL_FRAMES) return false;
      still = 0;
      return true;
    },
  };
  return (window.runWatcher = watcher);
}
