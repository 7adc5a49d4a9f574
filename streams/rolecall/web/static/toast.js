// A short message that goes away by itself.

const TOAST_MS = 4000;
let toastTimer;

export function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), TOAST_MS);
}
