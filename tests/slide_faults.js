// Lists what is wrong with the slide on show.
() => {
  const frame = Reveal.getCurrentSlide().querySelector(".frame");
  const faults = new Set();
  for (const element of frame.querySelectorAll("*:not(svg *, mjx-assistive-mml, mjx-assistive-mml *)")) {
    const box = element.getBoundingClientRect();
    if (box.width && (box.left < 20 || box.top < 0 || box.right > 1260 || box.bottom > 700))
      faults.add(`overflow to ${Math.round(frame.lastElementChild.getBoundingClientRect().bottom)}`);
    if (element.matches("pre") && element.scrollWidth > element.clientWidth + 1)
      faults.add("overflow of a line");
    const words = [...element.childNodes].filter((node) => node.nodeType == Node.TEXT_NODE);
    const text = words.map((node) => node.data).join("").trim();
    if (text && parseFloat(getComputedStyle(element).fontSize) * Reveal.getScale() < 18)
      faults.add(`small text: ${text}`);
    if (!element.closest("pre, code") && /\$|\\[a-zA-Z([]/.test(text)) faults.add(`raw TeX: ${text}`);
    if (element.matches("img") && !element.alt.trim()) faults.add("no alt text");
    // Below this height the labels inside a figure are under 18 px.
    if (element.matches(".figure img") && box.height < 400)
      faults.add(`small figure: ${Math.round(box.height)}`);
  }
  if (frame.querySelector("[data-mjx-error], [data-mml-node=mtext][fill=red]")) faults.add("raw TeX that MathJax rejects");
  return [...faults];
}
