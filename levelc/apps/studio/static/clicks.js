// The second click of a double click is meant for what the first one hit. If something else has
// come under the pointer since, or the control is marked `once`, it does nothing.

let first = null;
const controlOf = ({ target }) => target.closest("button, select, input, summary, .place, #stage");

function dropStray(event) {
  const control = controlOf(event);
  if (event.detail < 2) first = control;
  else if (control && (control !== first || control.matches(".once"))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("mousedown", dropStray, true);
addEventListener("click", dropStray, true);
