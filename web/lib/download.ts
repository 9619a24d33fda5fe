/** Makes the browser save the text as a file. */
export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // Some browsers read the object URL only after `click` has returned, so the URL must stay valid for a while.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
