const $ = (id) => document.getElementById(id);
// The server keeps nothing, so the documents on show are sent again for the sheet.
let shown = null;

async function post(url, body) {
  const response = await fetch(url, { method: "POST", body });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `HTTP ${response.status}`);
}

const complain = (message) => $("problems").append(`${message}\n`);

async function busy(work) {
  if ($("controls").disabled) return;
  $("controls").disabled = true;
  $("state").textContent = "处理中…";
  await work().catch((error) => complain(`出错：${error.message}`));
  $("controls").disabled = false;
  $("state").textContent = "";
  $("sheet").disabled = !shown;
}

const show = (gather) => busy(async () => {
  shown = null;
  $("problems").replaceChildren();
  $("result").replaceChildren();
  const documents = await gather();
  if (!documents.length) return;
  const body = JSON.stringify(documents);
  const html = await (await post("extract?format=html", body)).text();
  $("result").append(new DOMParser().parseFromString(html, "text/html").querySelector(".eventx"));
  shown = body;
});

async function read(files) {
  const documents = [];
  for (const file of files) {
    try {
      const found = await (await post(`read?name=${encodeURIComponent(file.name)}`, file)).json();
      documents.push(...found.documents);
      found.problems.forEach(complain);
    } catch (error) {
      complain(`未能读取 ${file.name}：${error.message.replace(`${file.name}: `, "")}`);
    }
  }
  $("files").value = "";
  return documents;
}

$("input").onsubmit = (event) => {
  event.preventDefault();
  show(() => [{ text: $("text").value, date: $("date").value || null }]);
};
$("files").onchange = () => show(() => read([...$("files").files]));
ondragover = (event) => event.preventDefault();
ondrop = (event) => {
  const files = [...event.dataTransfer.files];
  if (!files.length) return;
  event.preventDefault();
  show(() => read(files));
};
$("sheet").onclick = () => busy(async () => {
  const href = URL.createObjectURL(await (await post("extract?format=xlsx", shown)).blob());
  Object.assign(document.createElement("a"), { href, download: "事件.xlsx" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
