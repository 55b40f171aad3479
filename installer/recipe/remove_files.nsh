    # Delete what finish.py has listed, and nothing else. A line is "f" for a file or "d" for a folder, and its path.
    # RMDir without /r leaves a folder that holds anything of the user's.
    SetOutPath "$TEMP"
    SetDetailsPrint none
    ClearErrors
    FileOpen $R0 "$INSTDIR\installed-files.txt" r
    ${IfNot} ${Errors}
        ${Do}
            ClearErrors
            FileReadUTF16LE $R0 $R1
            ${If} ${Errors}
                ${ExitDo}
            ${EndIf}
            StrCpy $R2 $R1 1
            StrCpy $R1 $R1 -2 1
            ${If} $R2 == "f"
                Delete "$INSTDIR\$R1"
            ${ElseIf} $R2 == "d"
                RMDir "$INSTDIR\$R1"
            ${EndIf}
        ${Loop}
        FileClose $R0
        Delete "$INSTDIR\installed-files.txt"
    ${EndIf}
    RMDir "$INSTDIR"
    SetDetailsPrint both
    ${If} ${FileExists} "$INSTDIR\*.*"
        ${Print} "What was not installed, or is in use, is still in $INSTDIR."
    ${EndIf}
