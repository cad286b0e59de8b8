; Installs for the current user, so it asks for no administrator's rights.
; scripts/lib/windows.sh defines VERSION, OUTPUT, and PROGRAMS: the folder that holds the programs.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh

; As in src-tauri/tauri.conf.json.
!define APP_ID "app.reelkeep.desktop"
!define APP "$INSTDIR\reelkeep-desktop.exe"
!define CURRENT_VERSION "Software\Microsoft\Windows\CurrentVersion"
!define UNINSTALL_KEY "${CURRENT_VERSION}\Uninstall\Reelkeep"
!define WEBVIEW2_KEY "Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"
!define /ifndef WEBVIEW2_URL "https://go.microsoft.com/fwlink/p/?LinkId=2124703"
!define EXIT_IN_USE 3
!define EXIT_NO_WEBVIEW2 4

Name "$(AppName)"
BrandingText "Reelkeep ${VERSION}"
OutFile "${OUTPUT}"
; Not $LOCALAPPDATA\Reelkeep, where the history is.
InstallDir "$LOCALAPPDATA\Programs\Reelkeep"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "..\..\icons\icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "${APP}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(WhatStays)"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; The system's language chooses; the first is for all others.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString AppName ${LANG_ENGLISH} "Reelkeep"
LangString AppName ${LANG_SIMPCHINESE} "拾影"
LangString InUse ${LANG_ENGLISH} "Reelkeep is running. Quit it from its tray icon, end any reelkeep command, then retry."
LangString InUse ${LANG_SIMPCHINESE} "拾影正在运行。请从托盘图标退出，并结束正在运行的 reelkeep 命令，然后重试。"
LangString FetchingWebView2 ${LANG_ENGLISH} "Fetching Microsoft WebView2, which draws the window…"
LangString FetchingWebView2 ${LANG_SIMPCHINESE} "正在获取显示窗口所需的 Microsoft WebView2…"
LangString NoWebView2 ${LANG_ENGLISH} "The window needs Microsoft WebView2, which could not be installed. Check the connection and retry, or install it later from:"
LangString NoWebView2 ${LANG_SIMPCHINESE} "显示窗口需要 Microsoft WebView2，但未能安装。请检查网络后重试，或稍后从以下地址安装："
LangString WhatStays ${LANG_ENGLISH} "Reelkeep will be removed. Your videos, history and settings stay."
LangString WhatStays ${LANG_SIMPCHINESE} "即将卸载拾影。已下载的视频、下载记录和设置都会保留。"

; A running program cannot be replaced. It is never killed, as it may be writing its history.
; A macro, because the installer and the uninstaller cannot share a function.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(InUse)" /SD IDCANCEL IDRETRY`
      SetErrorLevel ${EXIT_IN_USE}
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Sets $0 to the version installed for the machine or the user, or to "".
Function FindWebView2
  SetRegView 32
  ReadRegStr $0 HKLM "${WEBVIEW2_KEY}" pv
  SetRegView default
  ${If} $0 == ""
  ${OrIf} $0 == "0.0.0.0"
    ReadRegStr $0 HKCU "${WEBVIEW2_KEY}" pv
  ${EndIf}
  ; What a removed runtime leaves behind.
  ${IfThen} $0 == "0.0.0.0" ${|} StrCpy $0 "" ${|}
FunctionEnd

Function FetchWebView2
  DetailPrint "$(FetchingWebView2)"
  InitPluginsDir
  StrCpy $1 "$PLUGINSDIR\MicrosoftEdgeWebview2Setup.exe"
  ; NSIS's own downloader has no HTTPS.
  System::Call 'urlmon::URLDownloadToFileW(p 0, w "${WEBVIEW2_URL}", w r1, i 0, p 0) i .r0'
  ${If} $0 == 0
    ExecWait '"$1" /silent /install'
  ${EndIf}
FunctionEnd

Section Programs
  !insertmacro WaitUntilClosed "${APP}"
  !insertmacro WaitUntilClosed "$INSTDIR\reelkeep.exe"
  SetOutPath "$INSTDIR"
  File "${PROGRAMS}\reelkeep-desktop.exe" "${PROGRAMS}\reelkeep.exe" "${PROGRAMS}\WebView2Loader.dll"
  File /oname=LICENSE.txt ..\..\LICENSE
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Reelkeep 拾影.lnk" "${APP}"

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "$(AppName)"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${APP}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section WebView2
  Call FindWebView2
  ${DoWhile} $0 == ""
    Call FetchWebView2
    Call FindWebView2
    ${If} $0 == ""
    ${AndIfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(NoWebView2)$\n$\n${WEBVIEW2_URL}" /SD IDCANCEL IDRETRY`
      SetErrorLevel ${EXIT_NO_WEBVIEW2}
      ${Break}
    ${EndIf}
  ${Loop}
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed "${APP}"
  !insertmacro WaitUntilClosed "$INSTDIR\reelkeep.exe"
  ; File by file, since the chosen folder may hold the person's own things.
  Delete "${APP}"
  Delete "$INSTDIR\reelkeep.exe"
  Delete "$INSTDIR\WebView2Loader.dll"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Reelkeep 拾影.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"

  ; What the app registers itself: starting at login, and the name on its notifications.
  DeleteRegValue HKCU "${CURRENT_VERSION}\Run" Reelkeep
  DeleteRegValue HKCU "${CURRENT_VERSION}\Explorer\StartupApproved\Run" Reelkeep
  DeleteRegKey HKCU "Software\Classes\AppUserModelId\${APP_ID}"
SectionEnd
