/** Enter or Space within this time of the last is the same press. For a mouse, the system decides. */
const SAME_PRESS_MS = 700;

let watching: AbortController | undefined;

/**
 * Drops the rest of a double click, or of Enter pressed twice, until the user does something else.
 * The answer can come between the two presses. The second would then send again, or hit whatever has
 * taken the button's place, such as the backdrop of the dialog that shows a new token.
 */
export function ignoreRepeatedPress(): void {
  watching?.abort();
  const press = (watching = new AbortController());
  const on = <Type extends keyof WindowEventMap>(
    type: Type,
    listener: (event: WindowEventMap[Type]) => void,
  ): void => addEventListener(type, listener, { capture: true, signal: press.signal });
  let pressedAt = performance.now();
  let isSecondClick = false;

  on('input', () => press.abort());
  on('mousedown', ({ detail }) => {
    isSecondClick = detail > 1;
    if (!isSecondClick) press.abort();
  });
  on('keydown', ({ key, timeStamp }) => {
    if ((key !== 'Enter' && key !== ' ') || timeStamp - pressedAt > SAME_PRESS_MS) press.abort();
    pressedAt = timeStamp;
  });
  // Enter in a field also arrives as a click, on the form's submit button.
  on('click', (event) => {
    if (event.detail <= 1 && event.timeStamp - pressedAt > SAME_PRESS_MS) return press.abort();
    event.preventDefault();
    event.stopPropagation();
  });
  on('cancel', (event) => {
    if (isSecondClick) event.preventDefault();
    isSecondClick = false;
  });
}
