// Lists what a reader could not read on a screen of some width and colour scheme.
(width, scheme) => {
  const faults = [], root = document.documentElement;
  const fault = (kind, what) => faults.push(`${kind}: ${what.trim().slice(0, 60)}`);

  const luminance = colour => {
    const [r, g, b] = colour.match(/[\d.]+/g).map(n => n / 255)
      .map(n => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    if (colour !== "rgba(0, 0, 0, 0)") return colour;
    return element.parentElement ? behind(element.parentElement) : "rgb(255, 255, 255)";
  };
  const contrast = (colour, element) => {
    const [darker, lighter] = [luminance(colour), luminance(behind(element))].sort((a, b) => a - b);
    return (lighter + 0.05) / (darker + 0.05);
  };

  if (root.scrollWidth > Math.min(root.clientWidth, width)) fault("too wide", `${root.scrollWidth} px`);
  if (luminance(behind(document.body)) < 0.1 !== (scheme === "dark")) fault("wrong scheme", behind(document.body));
  for (const element of document.body.querySelectorAll("*")) {
    const clips = getComputedStyle(element).overflowX !== "visible";
    if (clips && element.scrollWidth > element.clientWidth) fault("cut off", element.textContent);
  }
  for (const line of document.querySelectorAll(".line, .mark")) {
    if (contrast(getComputedStyle(line).stroke, line) < 3) fault("faint", line.getAttribute("class"));
  }

  const boxes = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  for (let text; text = texts.nextNode();) {
    range.selectNode(text);
    const element = text.parentElement, style = getComputedStyle(element), lines = [...range.getClientRects()];
    if (!text.data.trim() || element.closest("thead, .blank") && !lines.length) continue;
    if (!lines.length) fault("hidden", text.data);
    if (lines.some(box => box.left < 0 || box.right > width)) fault("cut off", text.data);
    if (parseFloat(style.fontSize) < 11) fault("tiny", text.data);
    if (contrast(element instanceof SVGElement ? style.fill : style.color, element) < 4.5) fault("faint", text.data);
    // The box of a line is taller than its letters.
    boxes.push(...lines.map(({left, right, top, bottom}) => ({left, right, top: top + 2, bottom: bottom - 2, text})));
  }
  boxes.sort((a, b) => a.top - b.top);
  boxes.forEach((a, i) => {
    for (let k = i + 1, b; (b = boxes[k]) && b.top < a.bottom; k++) {
      if (a.left < b.right - 1 && b.left < a.right - 1) fault("overlap", `${a.text.data} | ${b.text.data}`);
    }
  });

  for (const element of document.querySelectorAll(".verdict, .opening dd:first-of-type")) {
    if (element.getBoundingClientRect().bottom > innerHeight) fault("not on the first screen", element.textContent);
  }
  return faults;
}
