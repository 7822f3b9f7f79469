package xproxy

import (
	"fmt"

	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

// accompaniesInput is true of input, and of the requests that clients make
// between the keys of a text: Xlib waits for the server with GetInputFocus, and
// python-xlib with GetPointerControl. Any other request waits for earlier input.
func accompaniesInput(extension string, r request) bool {
	if extension != "" {
		return extension == xtestName || extension == xkbName
	}
	switch r.major() {
	case warpPointer, sendEvent, getInputFocus, getPointerControl, queryPointer, getGeometry,
		getKeyboardMapping, changeKeyboardMapping, getModifierMapping, queryKeymap, noOperation:
		return true
	default:
		return false
	}
}

// routeCore is the list of what a client may ask of the core protocol.
func (c *client) routeCore(r request) error {
	switch r.major() {
	// These only read.
	case getWindowAttributes, getGeometry, queryTree, internAtom, getAtomName, listProperties, getSelectionOwner,
		getMotionEvents, translateCoordinates, getInputFocus, queryFont, queryTextExtents, listFonts, listFontsWithInfo,
		getFontPath, listInstalledColormaps, queryColors, lookupColor, queryBestSize, getKeyboardControl,
		getPointerControl, getScreenSaver, getPointerMapping, getModifierMapping, noOperation:
		return c.pass(r)
	// These make or free what the server holds for this client alone.
	case openFont, createPixmap, createGC, createColormap, allocColor, allocNamedColor, allocColorCells, allocColorPlanes,
		freeColors, createCursor, createGlyphCursor:
		return c.pass(r)
	// These change the resource that they name first, or second.
	case destroySubwindows, mapSubwindows, unmapWindow, unmapSubwindows, circulateWindow, deleteProperty,
		closeFont, freePixmap, changeGC, setDashes, setClipRectangles, clearArea, polyPoint, polyLine, polySegment,
		polyRectangle, polyArc, fillPoly, polyFillRectangle, polyFillArc, putImage, polyText8, polyText16, imageText8,
		imageText16, freeColormap, storeColors, storeNamedColor, freeCursor, recolorCursor:
		return c.passIfOwn(r, 4)
	case copyArea, copyPlane:
		return c.copyPixels(r)
	case copyGC, copyColormapAndFree:
		return c.passIfOwn(r, 8)
	case freeGC:
		// It is how Xlib closes a display: the last chance to report a refusal.
		if c.owed.Load() {
			return c.conclude(r, nil)
		}
		return c.passIfOwn(r, 4)
	// A grab would take input from the person, and GrabServer would freeze the prompt.
	case ungrabPointer, grabButton, ungrabButton, changeActivePointerGrab, ungrabKeyboard, grabKey, ungrabKey,
		allowEvents, grabServer, ungrabServer, bell, forceScreenSaver:
		return c.swallow()
	case grabPointer, grabKeyboard:
		reply := newReply(0)
		reply[1] = xproto.GrabStatusAlreadyGrabbed
		return c.answer(reply)
	case changeSaveSet, setFontPath, installColormap, uninstallColormap, changeKeyboardControl, changePointerControl,
		setScreenSaver, changeHosts, setAccessControl, setCloseDownMode, rotateProperties:
		return c.forbid(r, fmt.Sprintf("changing the server's settings (request %d)", r.major()))

	case getImage:
		return c.getImage(r)
	case createWindow:
		return c.createWindow(r)
	case reparentWindow:
		return c.reparentWindow(r)
	case mapWindow:
		return c.mapWindow(r)
	case changeWindowAttributes:
		return c.changeWindowAttributes(r)
	case configureWindow:
		return c.configureWindow(r)
	case setInputFocus:
		return c.setInputFocus(r)
	case destroyWindow:
		return c.endWindow(r, desktop.DestroyWindow, r.uint32(4))
	case killClient:
		return c.endWindow(r, desktop.KillClient, r.uint32(4))
	case changeProperty:
		return c.changeProperty(r)
	case getProperty:
		return c.getProperty(r)
	case setSelectionOwner:
		return c.setSelectionOwner(r)
	case convertSelection:
		return c.convertSelection(r)
	case sendEvent:
		return c.sendEvent(r)
	case queryExtension:
		return c.queryExtension(r)
	case listExtensions:
		return c.listExtensions()

	case warpPointer:
		return c.warpPointer(r)
	case queryPointer:
		return c.queryPointer(r)
	case queryKeymap:
		return c.queryKeymap()
	case changeKeyboardMapping:
		return c.changeKeyboardMapping(r)
	case getKeyboardMapping:
		return c.getKeyboardMapping(r)
	default:
		return c.forbidLoudly(r, fmt.Sprintf("request %d", r.major()))
	}
}

func (c *client) passIfOwn(r request, offset int) error {
	if !c.owns(r.uint32(offset)) {
		return c.forbid(r, fmt.Sprintf("drawing on or changing what belongs to another program (request %d)", r.major()))
	}
	return c.pass(r)
}
